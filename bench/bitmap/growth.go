package bitmapbench

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// growth sets larger and hostile inputs beside the usual ones.
func growth(s *measure.Session) {
	sparse, middling := random(s), gathered(s)
	usual, usualGathered := sparse.ids(1), middling.ids(1)
	descending := slices.Sorted(slices.Values(usual))
	slices.Reverse(descending)
	n := len(usual)

	for _, c := range []struct {
		name, note string
		ids, usual []uint64
	}{
		{"random-x10", "Ten times the random 64-bit IDs.", workload{n: 10 * n}.ids(1), usual},
		{"gathered-x10", "Ten times the IDs among four times the users.", workload{n: 10 * middling.n, users: 4 * middling.users}.ids(1), usualGathered},
		{"descending", "Each ID goes in front of all the others.", descending, usual},
		{"snowflake", "Ascending, with a timestamp in the high bits.", generate(n, func(i uint64) uint64 { return (1_700_000_000_000+i)<<22 | i%1024<<12 }), usual},
		{"smallest-pages", "Each block has 13 IDs, the count at which a page costs most, and blocks are 2^40 apart.", generate(n, func(i uint64) uint64 { return i/13<<40 | i%13 }), usual},
	} {
		_, size := measure.Heap(func() *bitmap.Bitmap { return buildOurs(c.ids) })
		_, usualSize := measure.Heap(func() *bitmap.Bitmap { return buildOurs(c.usual) })
		s.Figure(measure.Figure{
			Name: "memory/" + c.name, Note: c.note, Unit: "bytes an ID", Ours: size / float64(len(c.ids)),
			Others: []measure.Value{{Name: "usual input", Value: usualSize / float64(len(c.usual))}},
		})
		s.Race(measure.Race{
			Name: "Add/" + c.name, Note: c.note, Ops: len(c.ids),
			Ours: run(func() uint64 { return buildOurs(c.ids).Count() }),
			Others: []measure.Entrant{{
				Name: "usual input", Role: measure.Self, Ops: len(c.usual),
				Run: func() uint64 { return buildOurs(c.usual).Count() },
			}},
		})
	}
	manyPosts(s)
}

func generate(n int, id func(i uint64) uint64) []uint64 {
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = id(uint64(i))
	}
	return ids
}

// manyPosts reports a Counter whose posts have five readers each.
func manyPosts(s *measure.Session) {
	const readers = 5
	posts := s.Size(100_000, 200)
	ids := workload{n: posts * readers, users: 500_000_000}.ids(1)
	ours := func() *bitmap.Counter[int] {
		c := new(bitmap.Counter[int])
		for i, id := range ids {
			c.Add(i%posts, id)
		}
		return c
	}
	theirs := func() map[int]*roaring64.Bitmap {
		m := map[int]*roaring64.Bitmap{}
		for i, id := range ids {
			b := m[i%posts]
			if b == nil {
				b = roaring64.New()
				m[i%posts] = b
			}
			b.Add(id)
		}
		return m
	}
	_, ourSize := measure.Heap(ours)
	_, theirSize := measure.Heap(theirs)
	s.Figure(measure.Figure{
		Name: "memory/100k-posts-of-5", Unit: "bytes a post", Ours: ourSize / float64(posts),
		Others: []measure.Value{{Name: "roaring64", Value: theirSize / float64(posts)}},
	})
	race(s, "Counter.Add/100k-posts-of-5", "The peer is a map of roaring64 sets, with no lock.", len(ids),
		run(func() uint64 { return ours().Count(0) }),
		run(func() uint64 { return theirs()[0].GetCardinality() }))
}
