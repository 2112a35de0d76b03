package bloombench

import (
	"time"

	boom "github.com/tylertreat/BoomFilters"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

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
	ours.fill(present)
	peer.fill(present)
	s.Race("Growing/Contains/present", ours.present(1, present), peer.present(1, present))
	s.Race("Growing/Contains/absent", ours.absent(absent), peer.absent(absent))
	s.Figure("Growing/size", "bits a key", float64(g.Stats().Bits)/float64(n), measure.Others{peer.name: float64(b.Capacity()) / float64(n)})
	s.Figure("Growing/false-positives", "%", ours.percent(absent), measure.Others{peer.name: peer.percent(absent)})
}

// window adds its keys in one burst. The peer is given the same memory. It has no
// clock and forgets keys at random, so it need only find a quarter of them.
func window(s *measure.Session) {
	n := s.Size(200_000, 2000)
	present, absent := urls(0, n), urls(n, n)
	w := measure.Must(bloom.NewWindow(uint64(n), rate, time.Hour))
	ours := filter{measure.Ours, w.Clear, w.Add, w.Contains}
	ours.fill(present)
	b := boom.NewDefaultStableBloomFilter(uint(w.Stats().Bits), rate)
	peer := filter{"BoomFilters stable", func() { b.Reset() }, func(key []byte) bool { return !b.TestAndAdd(key) }, b.Test}

	s.Race("Window/Add", ours.adding(1, present), peer.adding(1, present).Between(uint64(n/4), uint64(n)))
	peer.fill(present)
	s.Race("Window/Contains/present", ours.present(1, present), peer.present(1, present).Between(uint64(n/4), uint64(n)))
	s.Race("Window/Contains/absent", ours.absent(absent), peer.absent(absent))
	s.Figure("Window/size", "bits a key", float64(w.Stats().Bits)/float64(n), nil)
	s.Figure("Window/false-positives", "%", ours.percent(absent), measure.Others{peer.name: peer.percent(absent)})
	s.Figure("Window/false-negatives", "%", 100-ours.percent(present), measure.Others{peer.name: 100 - peer.percent(present)})
}
