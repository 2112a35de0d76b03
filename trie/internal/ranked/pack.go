package ranked

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// A packed Tree is a string with no pointers in it. docs/formats.md specifies it.
//
//	header   the number of words, and the lengths of the next two parts
//	records  each word and its weight, best first
//	tree     the root node, which holds all the others
//	reverse  the root node of the reverse tree
//
// A node names its best word by the offset of its record, so the lower offset is
// the better word. A leaf is its edge, less the label. A fork is a table of its
// children, a column at a time, then its edge, and then the children themselves:
//
//	letters | children-1 | labels | lengths | starts | bests | edge | children
const (
	wordsAt, recordsLenAt, treeLenAt, headerLen = 0, 4, 8, 12 // in the header
	lettersAt, countAt, labelsAt                = 0, 4, 5     // in a fork

	// A start is an offset within the fork, shifted up to make room for this flag.
	startsFork = 1

	// padding ends the string, so that any number can be loaded as four bytes.
	padding = 3

	maxPacked = math.MaxInt32
)

var errTooLarge = errors.New("the packed words are over 2 GiB")

// widthOf returns the bytes that it takes to hold any number up to most.
func widthOf(most uint32) int { return (bits.Len32(most) + 7) / 8 }

// narrow halves a set, so that it cannot tell apart lengths 8 apart.
func (s lengthSet) narrow() byte { return byte(s | s>>8) }

// AppendPacked appends the packed form of t, whose keys must have no tags.
func (t *Tree[V]) AppendPacked(dst []byte) ([]byte, error) {
	header := len(dst)
	dst = append(dst, make([]byte, headerLen)...)
	records := len(dst)
	var forward, reverse []Entry[Span]
	for _, hit := range t.Search(nil, Query{Completes: true, K: t.count}) {
		weight := weightAt(len(dst) - records)
		forward = append(forward, Entry[Span]{Key: hit.Key, Weight: weight})
		reverse = append(reverse, Entry[Span]{Key: string(appendReverseKey(nil, hit.Key)), Weight: weight})
		word := hit.Word()
		dst = binary.AppendUvarint(append(binary.AppendUvarint(dst, uint64(len(word))), word...), hit.Weight)
	}
	ends := []int{len(dst)}
	for _, entries := range [][]Entry[Span]{forward, reverse} {
		tree, err := Build(slices.Values(entries))
		if err != nil {
			return nil, err
		}
		dst = appendNode(dst, &tree.root[0], 0, widthOf(uint32(ends[0]-records)))
		ends = append(ends, len(dst))
	}
	if len(dst)+padding > maxPacked {
		return nil, errTooLarge
	}
	binary.LittleEndian.PutUint32(dst[header+wordsAt:], uint32(t.count))
	binary.LittleEndian.PutUint32(dst[header+recordsLenAt:], uint32(ends[0]-records))
	binary.LittleEndian.PutUint32(dst[header+treeLenAt:], uint32(ends[1]-ends[0]))
	return append(dst, make([]byte, padding)...), nil
}

// appendNode appends n, whose edge starts at the given byte of its key.
func appendNode(dst []byte, n *node[Span], from, bestWidth int) []byte {
	if n.isLeaf() { // what follows the form is in the record
		return append(dst, n.Key[from:max(from, strings.IndexByte(n.Key, endOfForm)+1)]...)
	}
	first, starts := len(dst), make([]int, len(n.children))
	dst = append(dst, n.Key[from:n.depth]...)
	for i := range n.children {
		starts[i] = len(dst) - first
		dst = appendNode(dst, &n.children[i], int(n.depth)+1, bestWidth)
	}
	// The starts are as wide as the fork's size needs, and that size counts them.
	width := 1
	for widthOf(uint32(tableLen(len(starts), width, bestWidth)+len(dst)-first)<<1) > width {
		width++
	}
	size := tableLen(len(starts), width, bestWidth)
	table := append(binary.LittleEndian.AppendUint32(make([]byte, 0, size+padding), uint32(n.letters)), byte(len(starts)-1))
	for _, c := range n.children {
		table = append(table, c.label)
	}
	for _, c := range n.children {
		table = append(table, c.lengths.narrow())
	}
	for i, c := range n.children {
		start := uint32(size+starts[i]) << 1
		if !c.isLeaf() {
			start |= startsFork
		}
		table = appendNumber(table, start, width)
	}
	for _, c := range n.children[1:] { // the first child's best is the fork's own
		table = appendNumber(table, offsetOf(c.Weight), bestWidth)
	}
	return slices.Insert(dst, first, table...)
}

func tableLen(children, startWidth, bestWidth int) int {
	return labelsAt + children*(2+startWidth) + (children-1)*bestWidth
}

func appendNumber(dst []byte, n uint32, width int) []byte {
	return binary.LittleEndian.AppendUint32(dst, n)[:len(dst)+width]
}

// While a packed Tree is searched, an entry's weight stands for the offset of its
// record. It ranks the same way, and ties only with the same word.
func weightAt(offset int) uint64    { return ^uint64(offset) }
func offsetOf(weight uint64) uint32 { return uint32(^weight) }
