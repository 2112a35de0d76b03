package bitmapbench

import (
	"math/rand/v2"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// goals are the targets against roaring64, and in bytes an ID.
type goals struct{ add, contains, bytes float64 }

// A set is one implementation. Each has loops of its own, so that no call for
// a single ID goes through an interface.
type set interface {
	count() uint64
	hits(queries []uint64) uint64
}

type (
	ourSet       struct{ *bitmap.Bitmap }
	roaringSet   struct{ *roaring64.Bitmap }
	roaring32Set struct{ *roaring.Bitmap }
	flatSet      struct{ *bitset.BitSet }
	mapSet       map[uint64]struct{}
)

type contender struct {
	name, lesser string
	build        func(ids []uint64) set
}

func contenders(w workload) []contender {
	all := []contender{
		{name: "sysalgo", build: func(ids []uint64) set { return ourSet{buildOurs(ids)} }},
		{name: "roaring64", build: func(ids []uint64) set { return roaringSet{buildRoaring(ids)} }},
	}
	if w.n <= 1_000_000 { // beyond that it takes seconds to fill
		all = append(all, contender{name: "Go map", lesser: "keeps no order", build: func(ids []uint64) set {
			m := mapSet{}
			for _, id := range ids {
				m[id] = struct{}{}
			}
			return m
		}})
	}
	if w.users == 0 {
		return all
	}
	return append(all,
		contender{name: "roaring (32-bit)", build: func(ids []uint64) set {
			b := roaring.New()
			for _, id := range ids {
				b.Add(uint32(id))
			}
			return roaring32Set{b}
		}},
		contender{name: "flat bitset", lesser: uncompressed, build: func(ids []uint64) set {
			b := bitset.New(uint(w.users))
			for _, id := range ids {
				b.Set(uint(id))
			}
			return flatSet{b}
		}},
	)
}

func (s ourSet) count() uint64       { return s.Count() }
func (s roaringSet) count() uint64   { return s.GetCardinality() }
func (s roaring32Set) count() uint64 { return s.GetCardinality() }
func (s flatSet) count() uint64      { return uint64(s.Count()) }
func (s mapSet) count() uint64       { return uint64(len(s)) }

func (s ourSet) hits(queries []uint64) (n uint64) {
	for _, id := range queries {
		n += one(s.Contains(id))
	}
	return n
}

func (s roaringSet) hits(queries []uint64) (n uint64) {
	for _, id := range queries {
		n += one(s.Contains(id))
	}
	return n
}

func (s roaring32Set) hits(queries []uint64) (n uint64) {
	for _, id := range queries {
		n += one(s.Contains(uint32(id)))
	}
	return n
}

func (s flatSet) hits(queries []uint64) (n uint64) {
	for _, id := range queries {
		n += one(s.Test(uint(id)))
	}
	return n
}

func (s mapSet) hits(queries []uint64) (n uint64) {
	for _, id := range queries {
		_, ok := s[id]
		n += one(ok)
	}
	return n
}

// single reports Add, Contains and memory on one workload.
func single(s *measure.Session, w workload, g goals) {
	ids := w.ids(1)
	queries := w.queries(rand.New(rand.NewPCG(0, 2)), ids, s.Size(500_000, 2000))
	var adds, finds []measure.Entrant
	var sizes []measure.Value
	for _, c := range contenders(w) {
		built, size := measure.Heap(func() set { return c.build(ids) })
		sizes = append(sizes, measure.Value{Name: c.name, Value: size / float64(w.n)})
		adds = append(adds, measure.Entrant{Name: c.name, Lesser: c.lesser, Run: func() uint64 { return c.build(ids).count() }})
		finds = append(finds, measure.Entrant{Name: c.name, Lesser: c.lesser, Run: func() uint64 { return built.hits(queries) }})
	}
	adds[1].Target, finds[1].Target = g.add, g.contains
	floor := oneRead(int(sizes[0].Value*float64(w.n)), len(queries))

	s.Figure(measure.Figure{Name: "memory/" + w.name, Unit: "bytes an ID", Ours: sizes[0].Value, AtMost: g.bytes, Brief: w.users == 0, Others: sizes[1:]})
	s.Race(measure.Race{
		Name: "Contains/" + w.name, Ops: len(queries), NoAlloc: true, Lost: searchReason,
		Note: "Half of the queries are members. The floor reads one random word from as much memory as the set takes.",
		Ours: finds[0], Others: append(finds[1:], floor),
	})
	s.Race(measure.Race{
		Name: "Add/" + w.name, Ops: w.n, Brief: w.users == 0, Lost: searchReason,
		Note: "One ID at a time, in random order, from empty, and one count at the end. Only the flat bitset is told the largest ID.",
		Ours: adds[0], Others: adds[1:],
	})
}

// oneRead is the floor of a lookup in a structure of the given size.
func oneRead(bytes, ops int) measure.Entrant {
	words := make([]uint64, max(bytes/8, 1))
	for i := range words {
		words[i] = uint64(i) // or every page is the system's one page of zeros
	}
	at := make([]uint32, ops)
	r := rand.New(rand.NewPCG(0, 3))
	for i := range at {
		at[i] = r.Uint32N(uint32(len(words)))
	}
	return measure.Entrant{Name: "one random read", Role: measure.Floor, Ops: ops, Run: func() (sum uint64) {
		for _, i := range at {
			sum += words[i]
		}
		return sum
	}}
}
