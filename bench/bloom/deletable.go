package bloombench

import (
	panmari "github.com/panmari/cuckoofilter"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

// deletable races cuckoo filters at the rate of the peer's 16-bit fingerprints. The
// peer's size is a power of two, which the first n nearly fills and the second half fills.
func deletable(s *measure.Session) {
	for _, size := range []struct {
		name string
		n    int
	}{{"950k", s.Size(950_000, 1800)}, {"600k", s.Size(600_000, 1200)}} {
		present, absent, row := urls(0, size.n), urls(size.n, size.n), "/n="+size.name
		d, p := measure.Must(bloom.NewDeletable(uint64(size.n), 1.1e-4)), panmari.NewFilter(uint(size.n))
		ours := filter{measure.Ours, d.Clear, func(key []byte) bool { return d.Add(key) == nil }, d.Contains}
		peer := filter{"panmari/cuckoofilter", p.Reset, p.Insert, p.Lookup}
		s.Race("Deletable/Add"+row, ours.adding(1, present).NoAlloc(), peer.adding(1, present))
		s.Race("Deletable/Remove"+row,
			ours.calling(1, present, d.Remove).Before(func() { ours.fill(present) }).WantAll().NoAlloc(),
			peer.calling(1, present, p.Delete).Before(func() { peer.fill(present) }).WantAll())
		ours.fill(present)
		peer.fill(present)
		s.Race("Deletable/Contains"+row+"/present", ours.present(1, present).NoAlloc(), peer.present(1, present))
		s.Race("Deletable/Contains"+row+"/absent", ours.absent(absent).NoAlloc(), peer.absent(absent))
		keys := float64(size.n)
		s.Figure("Deletable/size"+row, "bits a key", float64(d.Stats().Bits)/keys, measure.Others{peer.name: 8 * float64(len(p.Encode())) / keys})
		s.Figure("Deletable/false-positives"+row, "%", ours.percent(absent), measure.Others{peer.name: peer.percent(absent)})
	}
}
