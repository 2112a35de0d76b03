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
	// children returns the first children of n, up to most, that have one of the
	// labels and may meet the requirement.
	children(n *node[V], labels byteSet, needs requirement, most int) []node[V]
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

func (p *Packed) number(at, width int) uint32 {
	return binary.LittleEndian.Uint32([]byte(p.data[at:at+4])) & uint32(1<<(8*width&63)-uint64(1))
}

// A table says where the columns of a fork are.
type table struct {
	count, startWidth int
	labels, end       int
}

// tableOf returns the table of n. It is empty for a leaf, and if it does not fit.
func (p *Packed) tableOf(n *node[Span]) table {
	start, size := int(n.Value.start), int(n.Value.end-n.Value.start)
	if n.isLeaf() || size < labelsAt {
		return table{}
	}
	count, width := int(p.data[start+countAt])+1, widthOf(uint32(size)<<1)
	if length := tableLen(count, width, p.bestWidth); length <= size {
		return table{count, width, start + labelsAt, start + length}
	}
	return table{}
}

// start returns the number for child i in the column of starts.
func (p *Packed) start(t table, i int) uint32 {
	return p.number(t.labels+2*t.count+i*t.startWidth, t.startWidth)
}

// unpack makes c child i of n, or reports that the child is not between floor and
// the end of n.
func (p *Packed) unpack(c, n *node[Span], t table, i, floor int) bool {
	at, weight := n.Value, n.Weight
	flagged, end := p.start(t, i), uint32(at.end-at.start)
	if i+1 < t.count {
		end = min(end, p.start(t, i+1)>>1)
	}
	if start := flagged >> 1; start > end || int(at.start)+int(start) < floor {
		return false
	}
	if i > 0 {
		weight = weightAt(int(p.number(t.end-(t.count-i)*p.bestWidth, p.bestWidth)))
	}
	c.Value, c.Weight = Span{at.start + int32(flagged>>1), at.start + int32(end)}, weight
	c.label, c.firsts = p.data[t.labels+i], everyByte*byteSet(flagged&startsFork)
	return true
}

func (p *Packed) edge(n *node[Span]) string {
	if t := p.tableOf(n); t.count > 0 {
		return p.edgeOfFork(n, t)
	}
	return p.data[n.Value.start:n.Value.end]
}

func (p *Packed) edgeOfFork(n *node[Span], t table) string {
	end := int(n.Value.start) + int(min(p.start(t, 0)>>1, uint32(n.Value.end-n.Value.start)))
	return p.data[t.end:max(t.end, end)]
}

// A Reader is a Packed as a Tree, for one goroutine to search. Its entries have
// no words of their own: [Tree.Word] finds them.
type Reader struct {
	Tree[Span]
	*Packed
	reversed reverseTree[Span]
	nodes    []node[Span] // all that have been unpacked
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
	const mostKept = 4096
	if r.Packed = nil; cap(r.nodes) <= mostKept {
		idleReaders.Put(r)
	}
}

// room returns n unused nodes, which stay unused until r.nodes grows over them.
func (r *Reader) room(n int) []node[Span] {
	if cap(r.nodes)-len(r.nodes) < n { // the search still points into the old ones
		r.nodes = slices.Repeat([]node[Span]{unpacked}, max(n, 2*cap(r.nodes), 64))[:0]
	}
	return r.nodes[len(r.nodes):][:n]
}

func (r *Reader) children(n *node[Span], labels byteSet, needs requirement, most int) []node[Span] {
	t := r.tableOf(n)
	room, found, floor := r.room(min(t.count, most)), 0, t.end
	lengths, wantedLengths := r.data[t.labels+t.count:][:t.count], needs.lengths.narrow()
	for i, label := range []byte(r.data[t.labels:][:t.count]) {
		if labels&byteSetOf(label) == 0 || lengths[i]&wantedLengths == 0 {
			continue
		}
		if found == len(room) || !r.unpack(&room[found], n, t, i, floor) {
			break
		}
		c := &room[found]
		if floor = int(c.Value.end); needs.letters == 0 || needs.allows(r.letters(c), everyLength) {
			found++
		}
	}
	r.nodes = r.nodes[:len(r.nodes)+found]
	return room[:found]
}

// letters returns the set that the field of that name has in a Tree's node.
func (p *Packed) letters(n *node[Span]) byteSet {
	if n.isLeaf() || n.Value.end-n.Value.start < labelsAt {
		return byteSetOf(n.label) | lettersOf(p.data[n.Value.start:n.Value.end])
	}
	return byteSet(p.number(int(n.Value.start)+lettersAt, 4))
}

func (r *Reader) exact(form string, whole bool) []node[Span] {
	at := r.room(1)
	r.nodes = r.nodes[:len(r.nodes)+1]
	n := &at[0]
	n.Value, n.Weight, n.label, n.firsts = r.tree, weightAt(0), 0, everyByte
	for n.label != endOfForm {
		t, edge := r.tableOf(n), r.data[n.Value.start:n.Value.end]
		if t.count > 0 {
			edge = r.edgeOfFork(n, t)
		}
		shared, label := commonPrefixLen(form, edge), byte(endOfForm)
		switch {
		case shared == len(form) && (!whole || shared < len(edge) && edge[shared] == endOfForm):
			return at
		case shared < len(edge):
			return nil
		case shared < len(form):
			label, form = form[shared], form[shared+1:]
		}
		if i := strings.IndexByte(r.data[t.labels:][:t.count], label); i < 0 || !r.unpack(n, n, t, i, t.end) {
			return nil
		}
	}
	return at
}

// Weight returns the weight of the word with the given form, and whether it is present.
func (r *Reader) Weight(form, word string) (uint64, bool) {
	for _, hit := range r.Correct(make([]Hit[Span], 0, 4), form, 0, math.MaxInt) {
		if other, weight := r.word(hit.Weight); other == word {
			return weight, true
		}
	}
	return 0, false
}
