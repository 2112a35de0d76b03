package quadtree

import (
	"math/bits"
	"math/rand/v2"
)

// A cellTable is a hash table from cells to lists, by linear probing. A lookup
// usually reads one cache line, where a Go map of this size reads several in turn.
type cellTable[E any] struct {
	buckets []cellBucket[E] // a power of two, and at most half are used
	used    int
	seed    uint64 // so that no set of zones is always slow
}

type cellBucket[E any] struct {
	cell zoneCell // 0 if the bucket is free
	list []E
}

// home keeps the cells in the same order at every size, so a resize writes memory in order.
func (t *cellTable[E]) home(c zoneCell) int {
	hi, lo := bits.Mul64(uint64(c)^t.seed, 0x9e3779b97f4a7c15)
	place, _ := bits.Mul64((hi^lo)*0x9e3779b97f4a7c15, uint64(len(t.buckets)))
	return int(place)
}

func (t *cellTable[E]) next(i int) int { return (i + 1) & (len(t.buckets) - 1) }

// find returns the place of a cell, or the free one that it would take. There
// must be buckets.
func (t *cellTable[E]) find(c zoneCell) int {
	i := t.home(c)
	for t.buckets[i].cell != c && t.buckets[i].cell != 0 {
		i = t.next(i)
	}
	return i
}

func (t *cellTable[E]) prefetch(c zoneCell) { prefetchSlice(t.buckets[t.home(c):][:1]) }

// get returns the list of a cell, or nil. The table must not be empty.
func (t *cellTable[E]) get(c zoneCell) []E { return t.buckets[t.find(c)].list }

// getOrAdd returns the list of a cell, and adds the cell if need be. The pointer is
// good until the next change.
func (t *cellTable[E]) getOrAdd(c zoneCell) *[]E {
	if 2*t.used >= len(t.buckets) {
		t.resize(max(2*len(t.buckets), 8))
	}
	b := &t.buckets[t.find(c)]
	if b.cell == 0 {
		b.cell, b.list = c, make([]E, 0, 2) // where one zone is, another often borders it
		t.used++
	}
	return &b.list
}

// delete removes a cell that is there. Later cells move back over the gap, so that
// none is cut off from its home.
func (t *cellTable[E]) delete(c zoneCell) {
	gap, mask := t.find(c), len(t.buckets)-1
	for i := t.next(gap); t.buckets[i].cell != 0; i = t.next(i) {
		if (i-t.home(t.buckets[i].cell))&mask >= (i-gap)&mask {
			t.buckets[gap], gap = t.buckets[i], i
		}
	}
	t.buckets[gap] = cellBucket[E]{}
	if t.used--; t.used < len(t.buckets)/16 {
		t.resize(len(t.buckets) / 4)
	}
}

func (t *cellTable[E]) resize(size int) {
	old := t.buckets
	if t.buckets = make([]cellBucket[E], size); old == nil {
		t.seed = rand.Uint64()
	}
	for _, b := range old {
		if b.cell != 0 {
			t.buckets[t.find(b.cell)] = b
		}
	}
}
