package ranked

import "slices"

// A topK keeps the best k words that one round of a search meets, less
// those of earlier rounds. Once it has k, the worst of them is a threshold, and the
// search passes over every node whose best word does not outrank it.
type topK[V any] struct {
	k           int
	words       []*Entry[V] // in no order, and with repeats, until they are trimmed
	trimAt      int
	threshold   *Entry[V]
	leastWeight uint64      // that of the threshold, or 0
	earlier     []*Entry[V] // best first
	offers      int         // how many calls of offer there have been
}

// start begins a round.
func (l *topK[V]) start(k int, earlier []Hit[V]) {
	for _, hit := range earlier[len(l.earlier):] {
		l.earlier = append(l.earlier, hit.Entry)
	}
	slices.SortFunc(l.earlier, (*Entry[V]).compare)
	l.k, l.words, l.trimAt, l.threshold, l.leastWeight = k, l.words[:0], k, nil, 0
}

// reset ends a search, and lets go of its tree.
func (l *topK[V]) reset() {
	clear(l.words[:cap(l.words)])
	clear(l.earlier)
	l.earlier, l.threshold = l.earlier[:0], nil
}

func (l *topK[V]) admits(e *Entry[V]) bool {
	return l.threshold == nil || e.outranks(l.threshold)
}

// offer considers every word at or below the one node in at.
func (l *topK[V]) offer(from source[V], at []node[V]) {
	if l.offers++; at[0].isLeaf() {
		l.add(&at[0].Entry)
	} else {
		append(make(frontier[V], 0, stackFrontier), at).drain(from, l.k+len(l.earlier), l.add)
	}
}

// add reports whether e outranks the threshold.
func (l *topK[V]) add(e *Entry[V]) bool {
	if !l.admits(e) {
		return false
	}
	if _, met := slices.BinarySearchFunc(l.earlier, e, (*Entry[V]).compare); !met {
		if l.words = append(l.words, e); len(l.words) == l.trimAt {
			l.trim()
		}
	}
	return true
}

// trim cuts the words down to the best k, and returns them in order.
// It is due again when they have grown by half, so each pays a fixed share.
func (l *topK[V]) trim() []*Entry[V] {
	slices.SortFunc(l.words, (*Entry[V]).compare)
	l.words = slices.CompactFunc(l.words, func(a, b *Entry[V]) bool { return a.compare(b) == 0 })
	if len(l.words) >= l.k {
		l.words, l.threshold = l.words[:l.k], l.words[l.k-1]
		l.leastWeight = l.threshold.Weight
	}
	l.trimAt = max(l.k, len(l.words)+len(l.words)/2+1)
	return l.words
}
