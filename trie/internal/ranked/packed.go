//nolint:unused // the linter does not see that a Reader is a source[Span]
package ranked

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
)

// A source makes the nodes of a packed Tree as a search reaches them. The
// searches ask for a node's children and edge here if the Tree has a source, and
// are otherwise the same for both kinds of Tree.
type source[V any] interface {
	// children returns the children of n that have one of the labels, may meet
	// the requirement and have at least the given weight.
	children(n *node[V], labels byteSet, needs requirement, leastWeight uint64) []node[V]
	// firstChildren returns the first child of n, and those after it that the quota has room for.
	firstChildren(n *node[V], q quota) []node[V]
	// release lets the last n nodes that were made be used again.
	release(n int)
	// edge returns the bytes that lead to n, after its label.
	edge(n *node[V]) string
	// exact is [Tree.exact].
	exact(form string, whole bool) []node[V]
	// word is [Tree.Word], for an entry of the given weight.
	word(weight uint64) (string, uint64)
}

// A Packed is what [Tree.AppendPacked] wrote. Its nodes are not checked when it is
// opened, since that would take longer than all the rest. Instead a node is read
// only within its own span, and its children's spans lie apart within that. So
// whatever the bytes are, they make a tree, and no larger than they are.
type Packed struct {
	data          string
	count         int
	records       string
	tree, reverse Span
	bestWidth     int
}

// A Span is where a node lies in a Packed.
type Span struct{ start, end int32 }

// OpenPacked returns the Packed that is in data.
func OpenPacked(data string) (*Packed, error) {
	if len(data) < headerLen+padding || len(data) > maxPacked {
		return nil, errors.New("its length is impossible")
	}
	p := &Packed{data: data}
	count, records, tree := p.number(wordsAt, 4), int64(p.number(recordsLenAt, 4)), int64(p.number(treeLenAt, 4))
	treeAt, reverseAt, end := headerLen+records, headerLen+records+tree, int64(len(data)-padding)
	if reverseAt > end || int64(count) > records {
		return nil, errors.New("its parts do not fit in it")
	}
	p.count, p.records, p.bestWidth = int(count), data[headerLen:treeAt], widthOf(uint32(records))
	p.tree, p.reverse = Span{int32(treeAt), int32(reverseAt)}, Span{int32(reverseAt), int32(end)}
	return p, nil
}

// Len returns the number of words.
func (p *Packed) Len() int { return p.count }

// All yields every word and its weight, best first.
func (p *Packed) All() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		for rest := p.records; rest != ""; {
			word, weight, after := cutRecord(rest)
			if rest = after; !yield(word, weight) {
				return
			}
		}
	}
}

func (p *Packed) word(weight uint64) (string, uint64) {
	word, weight, _ := cutRecord(p.records[min(offsetOf(weight), uint32(len(p.records))):])
	return word, weight
}

func cutRecord(s string) (word string, weight uint64, rest string) {
	size, s := cutUvarint(s)
	size = min(size, uint64(len(s)))
	weight, rest = cutUvarint(s[size:])
	return s[:size], weight, rest
}

func cutUvarint(s string) (n uint64, rest string) {
	for i := range len(s) {
		if n |= uint64(s[i]&0x7f) << (7 * i & 63); s[i] < 0x80 {
			return n, s[i+1:]
		}
	}
	return 0, ""
}

// number loads an integer of up to four bytes.
func (p *Packed) number(at, width int) uint32 {
	return binary.LittleEndian.Uint32([]byte(p.data[at:at+4])) & uint32(1<<(8*width&63)-uint64(1))
}

// A fork is a node with children. Its starts and tableEnd are offsets in the Packed.
type fork struct {
	Span
	weight            uint64
	count, startWidth int
	starts, tableEnd  int
}

// readFork makes f the fork n. It has no children if n is a leaf, or its table does not fit.
func (p *Packed) readFork(f *fork, n *node[Span]) {
	start, size := int(n.Value.start), int(n.Value.end-n.Value.start)
	f.Span, f.weight, f.count, f.starts, f.tableEnd = n.Value, n.Weight, 0, start, start
	if n.isLeaf() || size < labelsAt {
		return
	}
	count, width := int(p.data[start+countAt])+1, widthOf(uint32(size)<<1)
	if length := tableLen(count, width, p.bestWidth); length <= size {
		f.count, f.startWidth, f.starts, f.tableEnd = count, width, start+labelsAt+2*count, start+length
	}
}

func (p *Packed) labels(f *fork) string  { return p.data[f.starts-2*f.count:][:f.count] }
func (p *Packed) lengths(f *fork) string { return p.data[f.starts-f.count : f.starts] }

// weight returns that of the best word of child i.
func (p *Packed) weight(f *fork, i int) uint64 {
	if i == 0 {
		return f.weight
	}
	return weightAt(int(p.number(f.tableEnd-(f.count-i)*p.bestWidth, p.bestWidth)))
}

// place gives c the span of child i, and makes it a fork or a leaf. The span is
// within that of f, and does not start before floor, whatever the table says.
func (p *Packed) place(c *node[Span], f *fork, i int, floor int32) {
	at, size := f.starts+i*f.startWidth, uint32(f.end-f.start)
	flagged, end := p.number(at, f.startWidth), size
	if i+1 < f.count {
		end = min(size, p.number(at+f.startWidth, f.startWidth)>>1)
	}
	c.Value = Span{max(floor, f.start+int32(min(flagged>>1, end))), max(floor, f.start+int32(end))}
	c.firsts = everyByte * byteSet(flagged&startsFork)
}

func (p *Packed) edge(n *node[Span]) string {
	if n.isLeaf() {
		return p.data[n.Value.start:n.Value.end]
	}
	var f fork
	p.readFork(&f, n)
	return p.edgeOf(&f)
}

func (p *Packed) edgeOf(f *fork) string {
	size := uint32(f.end - f.start)
	if f.count > 0 {
		size = min(size, p.number(f.starts, f.startWidth)>>1)
	}
	return p.data[f.tableEnd:max(f.tableEnd, int(f.start)+int(size))]
}

// A Reader is a Packed as a Tree, for one goroutine to search. Its entries have
// no words of their own: [Tree.Word] finds them.
type Reader struct {
	Tree[Span]
	*Packed
	reversed reverseTree[Span]
	nodes    []node[Span] // those that have been unpacked and not released
}

// unpacked is what every unpacked node has in common. Its sets rule nothing out,
// because the real ones are checked before a node is made.
var unpacked = node[Span]{
	Entry:  Entry[Span]{Key: string(AppendKey(nil, "", "")), Weight: weightAt(0)},
	firsts: everyByte, letters: everyByte, lengths: everyLength,
}

var idleReaders = sync.Pool{New: func() any {
	r := new(Reader)
	r.source, r.Tree.reverse = r, &r.reversed
	r.root[0], r.reversed.root[0] = unpacked, unpacked
	return r
}}

// Read returns a Reader of p. The caller must call its Done.
func (p *Packed) Read() *Reader {
	r := idleReaders.Get().(*Reader)
	r.Packed, r.Tree.count, r.nodes = p, p.count, r.nodes[:0]
	r.root[0].Value, r.reversed.root[0].Value = p.tree, p.reverse
	return r
}

// Done ends the use of r, and of the entries that it has handed out.
func (r *Reader) Done() {
	const mostKept = 1024
	if r.Packed = nil; cap(r.nodes) <= mostKept {
		idleReaders.Put(r)
	}
}

// room returns n unused nodes, which stay unused until they are taken.
func (r *Reader) room(n int) []node[Span] {
	if cap(r.nodes)-len(r.nodes) < n { // the search still points into the old ones
		r.nodes = slices.Repeat([]node[Span]{unpacked}, max(n, 2*cap(r.nodes), 64))[:0]
	}
	return r.nodes[len(r.nodes):][:n]
}

// take marks the first n nodes of the room as used, and returns them.
func (r *Reader) take(n int) []node[Span] {
	r.nodes = r.nodes[:len(r.nodes)+n]
	return r.nodes[len(r.nodes)-n:]
}

func (r *Reader) release(n int) { r.nodes = r.nodes[:max(len(r.nodes)-n, 0)] }

func (r *Reader) children(n *node[Span], labels byteSet, needs requirement, leastWeight uint64) []node[Span] {
	p, found := r.Packed, 0
	var f fork
	p.readFork(&f, n)
	room, floor := r.room(f.count), int32(f.tableEnd)
	lengths, wantedLengths := p.lengths(&f), needs.lengths.narrow()
	for i, label := range []byte(p.labels(&f)) {
		if labels&byteSetOf(label) == 0 || lengths[i]&wantedLengths == 0 {
			continue
		}
		c := &room[found]
		if c.label, c.Weight = label, p.weight(&f, i); c.Weight < leastWeight {
			break
		}
		p.place(c, &f, i, floor)
		if floor = c.Value.end; needs.letters == 0 || needs.allows(p.letters(c), everyLength) {
			found++
		}
	}
	return r.take(found)
}

func (r *Reader) firstChildren(n *node[Span], q quota) []node[Span] {
	p := r.Packed
	var f fork
	p.readFork(&f, n)
	room, floor := r.room(min(f.count-1, q.words)+1), int32(f.tableEnd)
	for i := range room {
		c := &room[i]
		if c.Weight = p.weight(&f, i); i > 0 && c.Weight < q.leastWeight {
			return r.take(i)
		}
		p.place(c, &f, i, floor)
		floor = c.Value.end
	}
	return r.take(len(room))
}

// letters returns the set that the field of that name has in a Tree's node.
func (p *Packed) letters(n *node[Span]) byteSet {
	if n.isLeaf() || n.Value.end-n.Value.start < labelsAt {
		return byteSetOf(n.label) | lettersOf(p.data[n.Value.start:n.Value.end])
	}
	return byteSet(p.number(int(n.Value.start)+lettersAt, 4))
}

func (r *Reader) exact(form string, whole bool) []node[Span] {
	n := &r.room(1)[0]
	n.Value, n.Weight, n.label, n.firsts = r.tree, weightAt(0), 0, everyByte
	for n.label != endOfForm {
		var f fork
		r.readFork(&f, n)
		edge := r.edgeOf(&f)
		shared, label := commonPrefixLen(form, edge), byte(endOfForm)
		switch {
		case shared == len(form) && (!whole || shared < len(edge) && edge[shared] == endOfForm):
			return r.take(1)
		case shared < len(edge):
			return nil
		case shared < len(form):
			label, form = form[shared], form[shared+1:]
		}
		i := strings.IndexByte(r.labels(&f), label)
		if i < 0 {
			return nil
		}
		n.label, n.Weight = label, r.weight(&f, i)
		r.place(n, &f, i, int32(f.tableEnd))
	}
	return r.take(1)
}

// Weight returns the weight of the word with the given form, and whether it is present.
func (r *Reader) Weight(form, word string) (uint64, bool) {
	for _, hit := range r.Search(make([]Hit[Span], 0, 4), Query{Form: form, K: math.MaxInt}) {
		if other, weight := r.word(hit.Weight); other == word {
			return weight, true
		}
	}
	return 0, false
}
