package bitmapbench

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// growth sets larger and hostile inputs beside the usual ones.
func growth(s *measure.Session) {
	tenTimes(s, "random", random(s))
	tenTimes(s, "gathered", gathered(s))
	hostile(s)
	manyPosts(s)
	oneHotPost(s)
}

// tenTimes compares a set with one of ten times the IDs and the users.
func tenTimes(s *measure.Session, name string, usual workload) {
	const note = "Ten times the IDs, as densely. Less of the set is in the cache."
	ops := usual.n / 10
	var sizes [2]float64
	var finds, adds [2]measure.Entrant
	for i, w := range []workload{{n: 10 * usual.n, users: 10 * usual.users}, usual} {
		ids := workload{n: w.n + ops, users: w.users}.ids(1)
		members, fresh := ids[:w.n], ids[w.n:]
		b, size := measure.Heap(func() *bitmap.Bitmap { return buildOurs(members) })
		queries := w.queries(rand.New(rand.NewPCG(0, 2)), members, ops)
		sizes[i] = size / float64(w.n)
		finds[i] = run(func() uint64 { return ourSet{b}.hits(queries) })
		adds[i] = run(func() uint64 {
			for _, id := range fresh {
				b.Add(id)
			}
			return b.Count()
		})
		adds[i].Reset = func() {
			for _, id := range fresh {
				b.Remove(id)
			}
		}
	}
	s.Figure(measure.Figure{
		Name: "memory/" + name + "-x10", Note: note, Unit: "bytes an ID", Ours: sizes[0],
		Others: []measure.Value{{Name: "usual input", Value: sizes[1]}},
	})
	raceSelf(s, "Contains/"+name+"-x10", note, ops, finds[0], finds[1])
	raceSelf(s, "Add/"+name+"-x10", note+" New IDs go into the full set.", ops, adds[0], adds[1])
}

func raceSelf(s *measure.Session, name, note string, ops int, ours, usual measure.Entrant) {
	usual.Name, usual.Role = "usual input", measure.Self
	s.Race(measure.Race{Name: name, Note: note, Ops: ops, Ours: ours, Others: []measure.Entrant{usual}})
}

// hostile sets IDs in awkward patterns beside random 64-bit ones.
func hostile(s *measure.Session) {
	usual := random(s).ids(1)
	_, usualSize := measure.Heap(func() *bitmap.Bitmap { return buildOurs(usual) })
	descending := slices.Sorted(slices.Values(usual))
	slices.Reverse(descending)
	n := len(usual)

	for _, c := range []struct {
		name, note string
		ids        []uint64
	}{
		{"descending", "Each ID goes in front of all the others.", descending},
		{"snowflake", "Ascending, with a timestamp in the high bits.", generate(n, func(i uint64) uint64 { return (1_700_000_000_000+i)<<22 | i%1024<<12 })},
		{"smallest-pages", "Each block has 8 IDs, the count at which a page costs most, and blocks are 2^40 apart.", generate(n, func(i uint64) uint64 { return i/8<<40 | i%8*2 })},
	} {
		_, size := measure.Heap(func() *bitmap.Bitmap { return buildOurs(c.ids) })
		s.Figure(measure.Figure{
			Name: "memory/" + c.name, Note: c.note, Unit: "bytes an ID", Ours: size / float64(n),
			Others: []measure.Value{{Name: "usual input", Value: usualSize / float64(n)}},
		})
		raceSelf(s, "Add/"+c.name, c.note, n,
			run(func() uint64 { return buildOurs(c.ids).Count() }),
			run(func() uint64 { return buildOurs(usual).Count() }))
	}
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
	race(s, measure.Race{Name: "Counter.Add/100k-posts-of-5", Note: "The peer is a map of roaring64 sets, with no lock.", Ops: len(ids)},
		run(func() uint64 { return ours().Count(0) }),
		run(func() uint64 { return theirs()[0].GetCardinality() }))
}

// oneHotPost has two goroutines meet on one key of a Counter, and so on one lock.
func oneHotPost(s *measure.Session) {
	const goroutines = 2
	ids := workload{n: s.Size(200_000, 2000), users: 1_000_000}.ids(1)
	visit := func(posts uint64) measure.Entrant {
		return run(func() uint64 {
			var c bitmap.Counter[uint64]
			var wg sync.WaitGroup
			for share := range slices.Chunk(ids, len(ids)/goroutines) {
				wg.Go(func() {
					for _, id := range share {
						c.Add(id%posts, id)
					}
				})
			}
			wg.Wait()
			return c.Count(0)
		})
	}
	raceSelf(s, "Counter.Add/one-hot-post", "Two goroutines add to one post. The usual input spreads them over 100.", len(ids), visit(1), visit(100))
}
