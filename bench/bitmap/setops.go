package bitmapbench

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// A pair is the same set in both libraries.
type pair struct {
	ours   *bitmap.Bitmap
	theirs *roaring64.Bitmap
}

func newPair(ids []uint64) pair {
	b := bitmap.Of(ids...)
	sorted := slices.AppendSeq(make([]uint64, 0, len(ids)), b.All()) // much the quickest way to fill roaring64
	return pair{b, roaring64.BitmapOf(sorted...)}
}

// race sets ours against roaring64.
func race(s *measure.Session, r measure.Race, ours, theirs measure.Entrant) {
	theirs.Name = "roaring64"
	r.Ours, r.Others = ours, []measure.Entrant{theirs}
	s.Race(r)
}

func run(f func() uint64) measure.Entrant { return measure.Entrant{Run: f} }

func setOps(s *measure.Session) {
	const note = "For one whole operation, in place, and the count of its result. The sets share at least a quarter of their IDs."
	for _, w := range []workload{dense(s), gathered(s), random(s)} {
		ids, others := w.ids(1), w.ids(2)
		copy(others, ids[:w.n/4])
		a, b := newPair(ids), newPair(others)
		for _, op := range []struct {
			name   string
			ours   func(a, b *bitmap.Bitmap)
			theirs func(a, b *roaring64.Bitmap)
		}{
			{"And", (*bitmap.Bitmap).And, (*roaring64.Bitmap).And},
			{"Or", (*bitmap.Bitmap).Or, (*roaring64.Bitmap).Or},
			{"AndNot", (*bitmap.Bitmap).AndNot, (*roaring64.Bitmap).AndNot},
			{"Xor", (*bitmap.Bitmap).Xor, (*roaring64.Bitmap).Xor},
		} {
			if w == random(s) && (op.name == "AndNot" || op.name == "Xor") {
				continue // on loose IDs they take the same steps as And and Or
			}
			var c pair
			ours := measure.Entrant{
				Reset: func() { c.ours = a.ours.Clone() },
				Run:   func() uint64 { op.ours(c.ours, b.ours); return c.ours.Count() },
			}
			theirs := measure.Entrant{
				Reset: func() { c.theirs = a.theirs.Clone() },
				Run:   func() uint64 { op.theirs(c.theirs, b.theirs); return c.theirs.GetCardinality() },
			}
			note := note
			if op.name == "Or" && w.users == 0 {
				theirs = run(func() uint64 { return roaring64.Or(a.theirs, b.theirs).GetCardinality() })
				note = "roaring64 builds a new set here, because its in-place form takes quadratic time on these IDs."
			}
			race(s, measure.Race{Name: op.name + "/" + w.name, Note: note, Ops: 1}, ours, theirs)
		}
		race(s, measure.Race{Name: "AndCount/" + w.name, Ops: 1, Lost: "Both count bits with the same vector instructions, as fast as memory brings them."},
			run(func() uint64 { return a.ours.AndCount(b.ours) }),
			run(func() uint64 { return a.theirs.AndCardinality(b.theirs) }))
	}
	unionCount(s)
}

// unionCount joins posts whose readers fall off as 1/rank.
func unionCount(s *measure.Session) {
	var counter bitmap.Counter[int]
	var keys []int
	var sets []*roaring64.Bitmap
	for post := range s.Size(1000, 20) {
		p := newPair(workload{n: s.Size(100_000, 1000) / (post + 1), users: 50_000_000}.ids(uint64(post)))
		counter.Merge(post, p.ours)
		keys, sets = append(keys, post), append(sets, p.theirs)
	}
	race(s, measure.Race{Name: "UnionCount/1000-posts", Note: "The post of rank r has 100,000/r readers of 50M. Ours takes each post's lock; the peer is FastOr.", Ops: 1},
		run(func() uint64 { return counter.UnionCount(keys...) }),
		run(func() uint64 { return roaring64.FastOr(sets...).GetCardinality() }))
}
