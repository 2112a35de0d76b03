package bitmapbench

import (
	"bytes"
	"io"
	"math"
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

// newPair fills both sets in order, so that both lie in memory in the same way.
// It is also much the quickest way to fill roaring64.
func newPair(ids []uint64) pair {
	ids = slices.AppendSeq(make([]uint64, 0, len(ids)), buildOurs(ids).All())
	return pair{buildOurs(ids), roaring64.BitmapOf(ids...)}
}

func race(s *measure.Session, name, note string, ops int, ours, theirs measure.Entrant) {
	theirs.Name = "roaring64"
	s.Race(measure.Race{Name: name, Note: note, Ops: ops, Ours: ours, Others: []measure.Entrant{theirs}})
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
			if fresh := map[string]func(a, b *roaring64.Bitmap) *roaring64.Bitmap{"Or": roaring64.Or, "Xor": roaring64.Xor}[op.name]; fresh != nil && w.users == 0 {
				theirs = run(func() uint64 { return fresh(a.theirs, b.theirs).GetCardinality() })
				note = "roaring64 builds a new set here, because its in-place form takes quadratic time on these IDs."
			}
			race(s, op.name+"/"+w.name, note, 1, ours, theirs)
		}
		race(s, "AndCount/"+w.name, "", 1,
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
	race(s, "UnionCount/1000-posts", "The post of rank r has 100,000/r readers of 50M. Ours takes each post's lock; the peer is FastOr.", 1,
		run(func() uint64 { return counter.UnionCount(keys...) }),
		run(func() uint64 { return roaring64.FastOr(sets...).GetCardinality() }))
}

// wholeSets reports counting, listing, saving and loading.
func wholeSets(s *measure.Session) {
	for _, w := range []workload{dense(s), gathered(s)} {
		p := newPair(w.ids(1))
		lo, hi := uint64(w.users/4), uint64(w.users/2)
		const counts = 100
		repeat := func(f func() uint64) measure.Entrant {
			return run(func() (sum uint64) {
				for range counts {
					sum += f()
				}
				return sum
			})
		}
		race(s, "Count/"+w.name, "", counts, repeat(p.ours.Count), repeat(p.theirs.GetCardinality))
		race(s, "CountRange/"+w.name, "The second quarter of the IDs. The peer subtracts two ranks.", counts,
			repeat(func() uint64 { return p.ours.CountRange(lo, hi) }),
			repeat(func() uint64 { return p.theirs.Rank(hi) - p.theirs.Rank(lo-1) }))

		buf := make([]uint64, 512)
		race(s, "All/"+w.name, "For each ID. The peer fills a buffer with its ManyIterator.", w.n,
			run(func() (sum uint64) {
				for id := range p.ours.All() {
					sum += id
				}
				return sum
			}),
			run(func() (sum uint64) {
				it := p.theirs.ManyIterator()
				for n := it.NextMany(buf); n > 0; n = it.NextMany(buf) {
					for _, id := range buf[:n] {
						sum += id
					}
				}
				return sum
			}))
		saveAndLoad(s, w, p)
	}
}

func saveAndLoad(s *measure.Session, w workload, p pair) {
	var ours, theirs bytes.Buffer
	save := func(dst *bytes.Buffer, src io.WriterTo) measure.Entrant {
		return measure.Entrant{Differs: true, Run: func() uint64 {
			dst.Reset()
			n, err := src.WriteTo(dst)
			s.Check(err)
			return uint64(n)
		}}
	}
	saveOurs, saveTheirs := save(&ours, p.ours), save(&theirs, p.theirs)
	s.Figure(measure.Figure{
		Name: "saved/" + w.name, Unit: "bytes an ID", Ours: float64(saveOurs.Run()) / float64(w.n),
		Others: []measure.Value{{Name: "roaring64", Value: float64(saveTheirs.Run()) / float64(w.n)}},
	})
	race(s, "WriteTo/"+w.name, "The formats differ, and only ours has checksums.", 1, saveOurs, saveTheirs)
	race(s, "Read/"+w.name, "Both check the structure, the peer with Validate. Only ours has checksums.", 1,
		run(func() uint64 {
			b, err := bitmap.Read(bytes.NewReader(ours.Bytes()), math.MaxInt64)
			s.Check(err)
			return b.Count()
		}),
		run(func() uint64 {
			b := roaring64.New()
			_, err := b.ReadFrom(bytes.NewReader(theirs.Bytes()))
			s.Check(err)
			s.Check(b.Validate())
			return b.GetCardinality()
		}))
}
