package bitmapbench

import (
	"bytes"
	"io"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// A library does each job on a whole collection, in loops of its own. It
// leaves out a job for which it has no call.
type library struct {
	name, lesser string
	heap         float64
	saved        int
	jobs         map[string]func() uint64
}

// maxFlatBytes keeps kelindar/bitmap, which is flat, out of the races in which
// it would take more memory than this.
const maxFlatBytes = 128 << 20

// realSets races the libraries on one collection.
func realSets(s *measure.Session, c collection) {
	in, total := newInput(c.sets(s))
	sets := len(in.ids)
	libraries := []library{ourLibrary(s, in), roaringLibrary(s, in), sroarLibrary(in)}
	if c.rows/8*200 <= maxFlatBytes {
		libraries = append(libraries, kelindarLibrary(in))
	}

	heap := measure.Figure{Name: "memory/" + c.name, Unit: "kB", Brief: c == census, Note: "The target is 1.05 times roaring's, after RunOptimize."}
	saved := measure.Figure{Name: "saved/" + c.name, Unit: "kB", Note: "The target is 1.05 times roaring's. Only ours has checksums."}
	for _, l := range libraries[1:] {
		heap.Others = append(heap.Others, measure.Value{Name: l.name, Value: l.heap / 1000})
		saved.Others = append(saved.Others, measure.Value{Name: l.name, Value: float64(l.saved) / 1000})
	}
	heap.Ours, heap.AtMost = libraries[0].heap/1000, 1.05*heap.Others[0].Value
	saved.Ours, saved.AtMost = float64(libraries[0].saved)/1000, 1.05*saved.Others[0].Value
	s.Figure(heap)
	s.Figure(saved)

	const (
		pairs = "Each set with the next, into a new set, and its count."
		goal  = " Over the three data sets, the target is a geometric mean of 1.3."
	)
	for _, r := range []measure.Race{
		{Name: "Of", Ops: total, Headline: c == census, Note: "For each ID, from sorted IDs. roaring calls BitmapOf and RunOptimize." + goal},
		{Name: "And", Ops: sets - 1, Headline: c == wikileaks, Note: pairs + goal},
		{Name: "Or", Ops: sets - 1, Brief: c == wikileaks, Note: pairs + goal},
		{Name: "AndCount", Ops: sets - 1, NoAlloc: true, Note: "Each set with the next." + goal},
		{Name: "Or-of-all", Ops: 1, Headline: c == census, Note: "The union of all 200 sets, and its count. roaring and sroar call FastOr." + goal},
		{
			Name: "Contains", Ops: sets * queriesPerSet, NoAlloc: true, Headline: c == wikileaks, Note: "Half of the queries are members." + goal,
			Lost: searchReason,
		},
		{Name: "All", Ops: total, Brief: c == wikileaks, Note: "For each ID. roaring fills a buffer with its ManyIterator." + goal},
		{Name: "WriteTo", Ops: sets, Note: "For each set.", Lost: checksumReason},
		{Name: "Read", Ops: sets, Note: "For each set. Both copy it; roaring can also use a buffer in place, which ours cannot.", Lost: checksumReason},
	} {
		job := r.Name
		r.Name, r.Ours = job+"/"+c.name, run(libraries[0].jobs[job])
		for _, l := range libraries[1:] {
			if f := l.jobs[job]; f != nil {
				r.Others = append(r.Others, measure.Entrant{Name: l.name, Lesser: l.lesser, Run: f})
			}
		}
		switch peer := &r.Others[0]; job {
		case "WriteTo":
			peer.Target, peer.Lesser = 1, "no checksum"
		case "Read":
			peer.Target, peer.Lesser = 1, "checks nothing"
		default:
			peer.Target = 0.8
		}
		s.Race(r)
	}
}

// buildAll returns the set that build makes of each list.
func buildAll[ID, S any](lists [][]ID, build func([]ID) S) []S {
	sets := make([]S, len(lists))
	for i, ids := range lists {
		sets[i] = build(ids)
	}
	return sets
}

// saveAll replaces the contents of file with the sets, and returns their number.
func saveAll[S io.WriterTo](s *measure.Session, file *bytes.Buffer, sets []S) uint64 {
	file.Reset()
	for _, b := range sets {
		_, err := b.WriteTo(file)
		s.Check(err)
	}
	return uint64(len(sets))
}

func ourLibrary(s *measure.Session, in input) library {
	of := func(ids []uint64) *bitmap.Bitmap { return bitmap.Of(ids...) }
	sets, heap := measure.Heap(func() []*bitmap.Bitmap { return buildAll(in.ids, of) })
	var file bytes.Buffer
	saveAll(s, &file, sets)
	return library{"sysalgo", "", heap, file.Len(), map[string]func() uint64{
		"Of": func() uint64 { return buildAll(in.ids, of)[0].Count() },
		"And": func() (n uint64) {
			for i, b := range sets[1:] {
				n += bitmap.And(sets[i], b).Count()
			}
			return n
		},
		"Or": func() (n uint64) {
			for i, b := range sets[1:] {
				n += bitmap.Or(sets[i], b).Count()
			}
			return n
		},
		"AndCount": func() (n uint64) {
			for i, b := range sets[1:] {
				n += sets[i].AndCount(b)
			}
			return n
		},
		"Or-of-all": func() uint64 { return bitmap.Or(sets...).Count() },
		"Contains": func() (n uint64) {
			for i, b := range sets {
				n += ourSet{b}.hits(in.queries[i])
			}
			return n
		},
		"All": func() (sum uint64) {
			for _, b := range sets {
				sum += ourSet{b}.sum()
			}
			return sum
		},
		"WriteTo": func() uint64 { return saveAll(s, &file, sets) },
		"Read": func() (n uint64) {
			for r := bytes.NewReader(file.Bytes()); r.Len() > 0; {
				b, err := bitmap.Read(r, r.Size())
				s.Check(err)
				n += b.Count()
			}
			return n
		},
	}}
}

func (s ourSet) sum() (sum uint64) {
	for id := range s.All() {
		sum += id
	}
	return sum
}

func roaringOf(ids []uint32) *roaring.Bitmap {
	b := roaring.BitmapOf(ids...)
	b.RunOptimize()
	return b
}

func roaringLibrary(s *measure.Session, in input) library {
	sets, heap := measure.Heap(func() []*roaring.Bitmap { return buildAll(in.ids32, roaringOf) })
	var file bytes.Buffer
	saveAll(s, &file, sets)
	buf := make([]uint32, 1024)
	return library{"roaring", "", heap, file.Len(), map[string]func() uint64{
		"Of": func() uint64 { return buildAll(in.ids32, roaringOf)[0].GetCardinality() },
		"And": func() (n uint64) {
			for i, b := range sets[1:] {
				n += roaring.And(sets[i], b).GetCardinality()
			}
			return n
		},
		"Or": func() (n uint64) {
			for i, b := range sets[1:] {
				n += roaring.Or(sets[i], b).GetCardinality()
			}
			return n
		},
		"AndCount": func() (n uint64) {
			for i, b := range sets[1:] {
				n += sets[i].AndCardinality(b)
			}
			return n
		},
		"Or-of-all": func() uint64 { return roaring.FastOr(sets...).GetCardinality() },
		"Contains": func() (n uint64) {
			for i, b := range sets {
				n += roaring32Set{b}.hits(in.queries[i])
			}
			return n
		},
		"All": func() (sum uint64) {
			var it roaring.ManyIntIterator
			for _, b := range sets {
				it.Initialize(b)
				for n := it.NextMany(buf); n > 0; n = it.NextMany(buf) {
					for _, id := range buf[:n] {
						sum += uint64(id)
					}
				}
			}
			return sum
		},
		"WriteTo": func() uint64 { return saveAll(s, &file, sets) },
		"Read": func() (n uint64) {
			for r := bytes.NewReader(file.Bytes()); r.Len() > 0; {
				b := roaring.New()
				_, err := b.ReadFrom(r)
				s.Check(err)
				n += b.GetCardinality()
			}
			return n
		},
	}}
}
