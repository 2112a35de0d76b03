package bitmapbench

import (
	"bytes"
	"io"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// wholeSets reports counting, paging, listing, saving and loading.
func wholeSets(s *measure.Session) {
	for _, w := range []workload{dense(s), gathered(s)} {
		p := newPair(w.ids(1))
		if w == dense(s) {
			paging(s, w, p.ours)
		} else {
			counting(s, w, p)
		}
		buf := make([]uint64, 512)
		race(s, measure.Race{Name: "All/" + w.name, Note: "For each ID. The peer fills a buffer with its ManyIterator.", Ops: w.n},
			run(ourSet{p.ours}.sum),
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

	_, size := measure.Heap(func() *bitmap.Bitmap {
		b := new(bitmap.Bitmap)
		s.Check(b.AddRange(1, 50_000_000))
		return b
	})
	_, theirs := measure.Heap(func() *roaring64.Bitmap {
		b := roaring64.New()
		b.AddRange(1, 50_000_001)
		return b
	})
	s.Figure(measure.Figure{Name: "memory/range-of-50M", Unit: "kB", Ours: size / 1000, Others: []measure.Value{{Name: "roaring64", Value: theirs / 1000}}})
}

const repeats = 100

func repeat(f func() uint64) measure.Entrant {
	return run(func() (sum uint64) {
		for range repeats {
			sum += f()
		}
		return sum
	})
}

func counting(s *measure.Session, w workload, p pair) {
	lo, hi := uint64(w.users/4), uint64(w.users/2)
	race(s, measure.Race{Name: "Count/" + w.name, Ops: repeats}, repeat(p.ours.Count), repeat(p.theirs.GetCardinality))
	race(s, measure.Race{Name: "CountRange/" + w.name, Note: "The second quarter of the IDs. The peer subtracts two ranks.", Ops: repeats},
		repeat(func() uint64 { return p.ours.CountRange(lo, hi) }),
		repeat(func() uint64 { return p.theirs.Rank(hi) - p.theirs.Rank(lo-1) }))
}

// paging sets a page from the middle of a post's readers beside the first.
func paging(s *measure.Session, w workload, b *bitmap.Bitmap) {
	var readers bitmap.Counter[int]
	readers.Merge(0, b)
	var page []uint64
	from := func(id uint64) measure.Entrant {
		return repeat(func() uint64 {
			page = readers.AppendFrom(page[:0], 0, id, 100)
			return page[0]
		})
	}
	first := from(0)
	first.Name, first.Role, first.Within = "the first page", measure.Self, 1.5
	s.Race(measure.Race{
		Name: "Counter.AppendFrom/" + w.name, Note: "100 readers from the middle.", Ops: repeats, NoAlloc: true,
		Ours: from(uint64(w.users / 2)), Others: []measure.Entrant{first},
	})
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
	saveTheirs.Lesser, saveTheirs.Target = "no checksum", 1
	race(s, measure.Race{Name: "WriteTo/" + w.name, Note: "The formats differ.", Ops: 1, Lost: checksumReason}, saveOurs, saveTheirs)
	race(s, measure.Race{Name: "Read/" + w.name, Note: "Both check the structure, the peer with Validate. Only ours has checksums.", Ops: 1, Lost: checksumReason},
		run(func() uint64 {
			b, err := bitmap.Read(bytes.NewReader(ours.Bytes()), math.MaxInt64)
			s.Check(err)
			return b.Count()
		}),
		measure.Entrant{Target: 1, Run: func() uint64 {
			b := roaring64.New()
			_, err := b.ReadFrom(bytes.NewReader(theirs.Bytes()))
			s.Check(err)
			s.Check(b.Validate())
			return b.GetCardinality()
		}})
}
