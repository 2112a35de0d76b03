package bitmap

import (
	"cmp"
	"slices"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// And returns a new set of the IDs that are in all the sets, or an empty one if there
// are no sets. Its time follows the size of the smallest set. Like [Or] and [AndNot] it
// only reads its sets, keeps none of their memory, and takes nil as empty.
func And(sets ...*Bitmap) *Bitmap {
	switch len(sets) {
	case 0:
		return new(Bitmap)
	case 1:
		return sets[0].Clone()
	case 2:
		if !sets[0].Intersects(sets[1]) { // far quicker to learn than to build
			return new(Bitmap)
		}
		return combined(sets[0], sets[1], sorted.And)
	}
	sets = smallestFirst(sets)
	b := And(sets[:2]...)
	for i := 2; i < len(sets) && b.count > 0; i++ {
		b.And(sets[i])
	}
	return b
}

func combined(a, b *Bitmap, op sorted.Op) *Bitmap {
	w := newBuilder()
	w.combine(a, b, op, false)
	result := w.finish()
	return &result
}

func smallestFirst(sets []*Bitmap) []*Bitmap {
	sets = slices.Clone(sets)
	slices.SortFunc(sets, func(a, b *Bitmap) int { return cmp.Compare(a.Count(), b.Count()) })
	return sets
}

// AndCount returns the number of IDs in [And] of the sets. For two sets it
// allocates nothing.
func AndCount(sets ...*Bitmap) uint64 {
	switch len(sets) {
	case 0:
		return 0
	case 1:
		return sets[0].Count()
	case 2:
		return sets[0].AndCount(sets[1])
	}
	sets = smallestFirst(sets)
	return And(sets[:len(sets)-1]...).AndCount(sets[len(sets)-1])
}

// AndNot returns a new set of the IDs that are in a and in none of the others. Its time
// follows the size of a, times the number of others.
func AndNot(a *Bitmap, others ...*Bitmap) *Bitmap {
	if len(others) == 0 {
		return a.Clone()
	}
	b := combined(a, others[0], sorted.AndNot)
	for _, o := range others[1:] {
		b.AndNot(o)
	}
	return b
}

// Or returns a new set of the IDs that are in any of the sets. It makes each
// block once, so its time follows their total size.
func Or(sets ...*Bitmap) *Bitmap {
	if len(sets) == 2 {
		return combined(sets[0], sets[1], sorted.Or)
	}
	w := newBuilder()
	w.union(sets)
	b := w.finish()
	return &b
}

// OrCount returns the number of IDs in [Or] of the sets, without building that set. For
// two sets it allocates nothing.
func OrCount(sets ...*Bitmap) uint64 {
	switch len(sets) {
	case 1:
		return sets[0].Count()
	case 2:
		return sets[0].Count() + sets[1].Count() - sets[0].AndCount(sets[1])
	}
	w := newBuilder()
	w.countOnly = true
	w.union(sets)
	return w.finish().count
}
