package ranked

import "slices"

// A shortlist keeps the best k words that one round of a search meets, less
// those of earlier rounds. Once it has k, the worst of them is a bar, and the
// search passes over every node whose best word does not clear it.
type shortlist[V any] struct {
	k           int
	words       []*Entry[V] // in no order, and with repeats, until they settle
	settleAt    int
	bar         *Entry[V]
	leastWeight uint64      // that of the bar, or 0
	earlier     []*Entry[V] // best first
}

// start begins a round.
func (l *shortlist[V]) start(k int, earlier []Hit[V]) {
	for _, hit := range earlier[len(l.earlier):] {
		l.earlier = append(l.earlier, hit.Entry)
	}
	slices.SortFunc(l.earlier, (*Entry[V]).compare)
	l.k, l.words, l.settleAt, l.bar, l.leastWeight = k, l.words[:0], k, nil, 0
}

// forget ends a search, and lets go of its tree.
func (l *shortlist[V]) forget() {
	clear(l.words[:cap(l.words)])
	clear(l.earlier)
	l.earlier, l.bar = l.earlier[:0], nil
}

func (l *shortlist[V]) admits(e *Entry[V]) bool {
	return l.bar == nil || e.outranks(l.bar)
}

// offer considers every word at or below the one node in at.
func (l *shortlist[V]) offer(at []node[V]) {
	if at[0].isLeaf() {
		l.add(&at[0].Entry)
	} else {
		append(make(frontier[V], 0, stackFrontier), at).drain(l.add)
	}
}

// add reports whether e clears the bar.
func (l *shortlist[V]) add(e *Entry[V]) bool {
	if !l.admits(e) {
		return false
	}
	if _, met := slices.BinarySearchFunc(l.earlier, e, (*Entry[V]).compare); !met {
		if l.words = append(l.words, e); len(l.words) == l.settleAt {
			l.settle()
		}
	}
	return true
}

// settle cuts the words down to the best k, and returns them in order.
// It is due again when they have grown by half, so each pays a fixed share.
func (l *shortlist[V]) settle() []*Entry[V] {
	slices.SortFunc(l.words, (*Entry[V]).compare)
	l.words = slices.CompactFunc(l.words, func(a, b *Entry[V]) bool { return a.compare(b) == 0 })
	if len(l.words) >= l.k {
		l.words, l.bar = l.words[:l.k], l.words[l.k-1]
		l.leastWeight = l.bar.Weight
	}
	l.settleAt = max(l.k, len(l.words)+len(l.words)/2+1)
	return l.words
}
