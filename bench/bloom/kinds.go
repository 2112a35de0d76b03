package bloombench

import (
	"time"

	"github.com/FastFilter/xorfilter"
	classic "github.com/bits-and-blooms/bloom/v3"
	panmari "github.com/panmari/cuckoofilter"
	"github.com/parquet-go/parquet-go/bloom/xxhash"
	boom "github.com/tylertreat/BoomFilters"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

// sizes sets a Filter beside other designs. A Window has no peer, and gets its keys in one burst.
func sizes(s *measure.Session) {
	n := s.Size(1_000_000, 2000)
	present, absent := urls(0, n), urls(n, n)
	f, p := newPair(n)
	_, blocked := newFilters(f, p)
	w, plain := measure.Must(bloom.NewWindow(uint64(n), rate, time.Hour)), classic.NewWithEstimates(uint(n), rate)
	fuse := measure.Must(xorfilter.PopulateBinaryFuse8(input.Convert(present, xxhash.Sum64)))
	for _, key := range present {
		f.Add(key)
		w.Add(key)
		blocked.add(key)
		plain.Add(key)
	}
	weigh(s, "Filter/", "", absent, f.Stats(), f.Contains,
		sized{parquetName, 8 * len(p.Bytes()), blocked.contains},
		sized{"bits-and-blooms/bloom", int(plain.Cap()), plain.Test},
		sized{"FastFilter's binary fuse", 8 * len(fuse.Fingerprints), func(key []byte) bool { return fuse.Contains(xxhash.Sum64(key)) }})
	weigh(s, "Window/", "", absent, w.Stats(), w.Contains)
}

// growing gives each filter five times the keys that it was told to expect.
func growing(s *measure.Session) {
	n := s.Size(200_000, 2000)
	present, absent := urls(0, n), urls(n, n)
	g := measure.Must(bloom.NewGrowing(uint64(n/5), rate))
	var b *boom.ScalableBloomFilter
	ours, peer := filter{measure.Ours, g.Clear, g.Add, g.Contains}, filter{
		name:     "BoomFilters scalable",
		clear:    func() { b = boom.NewScalableBloomFilter(uint(n/5), rate, 0.8) }, // its default ratio
		add:      func(key []byte) bool { return !b.TestAndAdd(key) },
		contains: func(key []byte) bool { return b.Test(key) },
	}
	s.Race("Growing/Add", ours.adding(1, present), peer.adding(1, present))
	raceLookups(s, "Growing/Contains", ours, peer, present, absent)
	weigh(s, "Growing/", "", absent, g.Stats(), g.Contains, sized{peer.name, int(b.Capacity()), b.Test})
}

// deletable races cuckoo filters at the rate of the peer's 16-bit fingerprints. The
// peer's size is a power of two, which the first n nearly fills and the second half fills.
func deletable(s *measure.Session) {
	race := func(row string, n int, keys func(first, n int) [][]byte) {
		present, absent := keys(0, n), keys(n, n)
		d, p := measure.Must(bloom.NewDeletable(uint64(n), 1.1e-4)), panmari.NewFilter(uint(n))
		ours := filter{measure.Ours, d.Clear, func(key []byte) bool { return d.Add(key) == nil }, d.Contains}
		peer := filter{"panmari/cuckoofilter", p.Reset, p.Insert, p.Lookup}
		s.Race("Deletable/Add"+row, ours.adding(1, present).NoAlloc(), peer.adding(1, present))
		raceLookups(s, "Deletable/Contains"+row, ours, peer, present, absent)
		weigh(s, "Deletable/", row, absent, d.Stats(), d.Contains, sized{peer.name, 8 * len(p.Encode()), p.Lookup})
		s.Race("Deletable/Remove"+row,
			ours.calling(1, present, d.Remove).Before(func() { ours.fill(present) }).WantAll().NoAlloc(),
			peer.calling(1, present, p.Delete).Before(func() { peer.fill(present) }).WantAll())
	}
	race("/n=950k/key=URL", s.Size(950_000, 1800), urls)
	race("/n=600k/key=URL", s.Size(600_000, 1200), urls)
	race("/n=600k/key=16B", s.Size(600_000, 1200), ids)
}
