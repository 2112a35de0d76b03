package ranked

import (
	"sync"
	"unicode/utf8"
)

// A Hit is a word that fits a query. Searches return them by fewest edits and
// then by rank, in a slice of the caller's that is empty and may have room.
type Hit[V any] struct {
	*Entry[V]
	Edits int
}

// A Query is what [Tree.Search] looks for: the best K words within MaxEdits edits of Form.
type Query struct {
	Form      string
	Completes bool // whether a prefix of a word may match
	MaxEdits  int
	K         int
}

// Search takes the words that need no edit, and looks for more only if those are
// too few. For whole words it is many times faster once the Tree is [Tree.Prepared].
func (t *Tree[V]) Search(hits []Hit[V], q Query) []Hit[V] {
	if q.K = min(q.K, t.count); q.K <= 0 || q.MaxEdits < 0 {
		return hits
	}
	if exact := t.exact(q.Form, !q.Completes); exact != nil {
		hits = append(make(frontier[V], 0, stackFrontier), exact).best(t.source, hits, q.K)
	}
	if len(hits) == q.K || q.MaxEdits == 0 {
		return hits
	}
	s, ok := idleSearches.Get().(*search[V])
	if !ok {
		s = new(search[V])
	}
	s.Query, s.source = q, t.source
	hits = s.deepen(t, hits)
	if len(q.Form) <= StackKey && q.K <= StackKey { // else its buffers are too large to keep
		s.best.reset()
		s.source = nil
		idleSearches.Put(s)
	}
	return hits
}

var idleSearches sync.Pool

// A search walks a Tree and an automaton together.
type search[V any] struct {
	Query
	source    source[V] // that of the Tree
	automaton automaton
	best      topK[V]
	visits    int // its cost, for tests

	// A search for a Term reads a key only up to its first space, and keeps
	// every node that matches.
	forTerm bool
	matches frontier[V]
}

// deepen adds to the exact hits, allowing one more edit at a time.
func (s *search[V]) deepen(t *Tree[V], hits []Hit[V]) []Hit[V] {
	s.automaton.load(s.Form)
	for edits := 1; edits <= min(s.MaxEdits, MaxEdits) && len(hits) < s.K; edits++ {
		s.best.start(s.K-len(hits), hits)
		s.round(t, edits)
		for _, e := range s.best.trim() {
			hits = append(hits, Hit[V]{e, edits})
		}
	}
	return hits
}

// round offers s.best every word within the given edits that could be among the best.
//
// Most of a search's cost is in edits near the root, where every letter is a
// way on. But however the query is cut in two, a word has few edits in one part
// or the other. So one search is strict about the head, and one in the reverse tree
// is strict about the tail.
func (s *search[V]) round(t *Tree[V], edits int) {
	a := &s.automaton
	if s.Completes || !t.Prepared() || a.runes <= edits {
		s.walk(t, budget{edits: edits})
		return
	}
	// The shares add up to edits-1, so no word exceeds both. Words tend to differ
	// more at their starts, so the head has the smaller share and fewer runes.
	headEdits, tailEdits := (edits-1)/2, edits/2
	head := max(1, (a.runes*(headEdits+2)+1)/(edits+3))
	s.walk(t, budget{edits, head, headEdits})
	a.reverse()
	s.walk(&t.reverse.Tree, budget{edits, a.runes - head, tailEdits})
	a.reverse()
}

func (s *search[V]) walk(t *Tree[V], b budget) {
	if start := s.automaton.start(b); s.Completes && s.automaton.accepts(start) {
		s.best.offer(s.source, t.root[:])
	} else {
		s.branch(&t.root[0], start, partRune{})
	}
}

// branch searches the children of n. The state has read the path to n, but for
// part of a rune if the tree forks inside one.
func (s *search[V]) branch(n *node[V], st state, part partRune) {
	wanted := s.automaton.nextBytes(st, part)
	if s.forTerm {
		wanted |= byteSetOf(' ')
	}
	if wanted &= n.firsts; wanted == 0 {
		return
	}
	needs := s.automaton.requirement(st)
	if s.Completes || s.forTerm {
		needs.lengths = everyLength
	}
	children, offers := n.children, s.best.offers
	if s.source != nil {
		children = s.source.children(n, wanted, needs, s.best.leastWeight)
	}
	for i := range children {
		c := &children[i]
		if c.Weight < s.best.leastWeight {
			break
		}
		if wanted&byteSetOf(c.label) != 0 && needs.allows(c.letters, c.lengths) {
			if !s.best.admits(&c.Entry) {
				break
			}
			s.visit(children[i:i+1], n.depth, st, part)
		}
	}
	if s.source != nil && s.best.offers == offers { // then nothing points to these nodes
		s.source.release(len(children))
	}
}

// visit follows the edge to the one node in at, whose parent has the given depth.
func (s *search[V]) visit(at []node[V], from uint32, st state, part partRune) {
	n, a := &at[0], &s.automaton
	s.visits++
	var edge string
	if s.source != nil {
		edge = s.source.edge(n)
	} else {
		edge = n.edge(from)
	}
	for c := n.label; c != endOfForm && (c != ' ' || !s.forTerm); c, edge = edge[0], edge[1:] {
		if part = part.with(c); c < utf8.RuneSelf || part.isWhole() {
			if st, part = a.step(st, part.symbol), (partRune{}); st.dead() {
				return
			}
			if s.Completes && a.accepts(st) {
				break
			}
		}
		if edge == "" {
			s.branch(n, st, part)
			return
		}
	}
	switch {
	case !a.accepts(st):
	case s.forTerm:
		s.matches = s.matches.push(at)
	default:
		s.best.offer(s.source, at)
	}
}
