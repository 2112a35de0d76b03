package bloombench

import (
	"github.com/FastFilter/xorfilter"
	"github.com/parquet-go/parquet-go/bloom/xxhash"
	cuckoo "github.com/seiflotfy/cuckoofilter"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// kinds shows what a set that is fixed, or that can delete, would cost instead.
func kinds(s *measure.Session) {
	const fuseName, cuckooName = "FastFilter binary fuse", "seiflotfy/cuckoofilter"
	n := s.Size(950_000, 1900) // the cuckoo filter's size is a power of two, which this nearly fills
	present, absent := urls(0, n), urls(uint64(n), n)
	ours, deletable, sums := newFilter(s, n, rate), cuckoo.NewFilter(uint(n)), make([]uint64, n)
	for i, key := range present {
		ours.Add(key)
		deletable.Insert(key)
		sums[i] = xxhash.Sum64(key)
	}
	fuse, err := xorfilter.PopulateBinaryFuse8(sums)
	s.Check(err)
	inFuse := func() (found uint64) {
		for _, key := range absent {
			found += one(fuse.Contains(xxhash.Sum64(key)))
		}
		return found
	}
	inOurs, inCuckoo := func() uint64 { return contains(ours, absent) }, func() uint64 { return countYes(absent, deletable.Lookup) }
	s.Race(measure.Race{
		Name: "Contains/other-kinds", Ops: n, Note: absentNote, Brief: true, Ours: measure.Entrant{Run: inOurs},
		Lost: "The fuse filter is given xxHash, which is cheaper than the MurmurHash3 that saved filters depend on.",
		Others: []measure.Entrant{
			{Name: fuseName, Lesser: "takes no key once it is built", Differs: true, Run: inFuse},
			{Name: cuckooName, Differs: true, Run: inCuckoo},
		},
	})
	figure := func(name, unit string, scale float64, ours, fuse, cuckoo uint64) {
		scale /= float64(n)
		s.Figure(measure.Figure{
			Name: name, Unit: unit, Brief: true, Ours: scale * float64(ours),
			Others: []measure.Value{{Name: fuseName, Value: scale * float64(fuse)}, {Name: cuckooName, Value: scale * float64(cuckoo)}},
		})
	}
	figure("Filter/size", "bits a key", 1, ours.Stats().Bits, 8*uint64(len(fuse.Fingerprints)), 8*uint64(len(deletable.Encode())))
	figure("Filter/wrong-yes", "%", 100, inOurs(), inFuse(), inCuckoo())
}
