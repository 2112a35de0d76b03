package bloombench

import (
	"fmt"
	"time"

	boom "github.com/tylertreat/BoomFilters"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

// An unbounded is a filter that is not told how many keys it will get.
type unbounded struct {
	reset    func()
	add      func(key []byte) bool // reports whether the key is new
	contains func(key []byte) bool
	bits     func() uint64
}

func countYes(keys [][]byte, call func([]byte) bool) (n uint64) {
	for _, key := range keys {
		n += one(call(key))
	}
	return n
}

func growing(s *measure.Session) {
	n := s.Size(500_000, 2000)
	present, absent := urls(0, n), urls(uint64(n), n)
	for _, times := range []int{5, 100} {
		g, err := bloom.NewGrowing(uint64(n/times), rate)
		s.Check(err)
		var b *boom.ScalableBloomFilter
		peer := unbounded{
			reset:    func() { b = boom.NewScalableBloomFilter(uint(n/times), rate, 0.8) }, // its default ratio
			add:      func(key []byte) bool { return !b.TestAndAdd(key) },
			contains: func(key []byte) bool { return b.Test(key) },
			bits:     func() uint64 { return uint64(b.Capacity()) },
		}
		if times == 100 { // to test each key first would take the peer many seconds
			peer.add = func(key []byte) bool { b.Add(key); return true }
		}
		contest{
			name: fmt.Sprintf("Growing/guess=1:%d", times), peerName: "BoomFilters scalable", main: times == 5,
			ours: unbounded{g.Clear, g.Add, g.Contains, func() uint64 { return g.Stats().Bits }}, peer: peer,
		}.run(s, present, absent)
	}
	for _, times := range []int{1, 100, 100_000} {
		sizeAndRate(s, s.Size(100, 10), s.Size(times, min(times, 1000)))
	}
}

// sizeAndRate measures a Growing that holds so many times its guess.
func sizeAndRate(s *measure.Session, guess, times int) {
	g, err := bloom.NewGrowing(uint64(guess), rate)
	s.Check(err)
	n, trials, wrong := guess*times, s.Size(1_000_000, 1000), uint64(0)
	inBatches(0, n, func(keys [][]byte) { countYes(keys, g.Add) })
	inBatches(uint64(n), trials, func(keys [][]byte) { wrong += countYes(keys, g.Contains) })
	name := fmt.Sprintf("Growing/guess=%d/keys=%d/", guess, n)
	size := measure.Figure{
		Name: name + "size", Unit: "times a Filter for that many", Brief: times == 100,
		Ours: float64(g.Stats().Bits) / float64(newFilter(s, n, rate).Stats().Bits),
	}
	if times == 100 {
		size.AtMost = 2
	}
	s.Figure(size)
	s.Figure(measure.Figure{Name: name + "wrong-yes", Unit: "%", AtMost: 100 * rate, Brief: times > 100, Ours: 100 * float64(wrong) / float64(trials)})
}

func window(s *measure.Session) {
	n := s.Size(500_000, 2000)
	w, err := bloom.NewWindow(uint64(n), rate, time.Hour)
	s.Check(err)
	present := urls(0, n)
	countYes(present, w.Add)
	b := boom.NewDefaultStableBloomFilter(uint(w.Stats().Bits), rate)
	contest{
		name: "Window", peerName: "BoomFilters stable", lesser: "forgets at random, and has no clock", main: true,
		note: "The keys come in one burst, which fills three layers; even traffic has five. The peer is given the same memory.",
		lost: "The hash alone is about a fifth of the peer's time, and a yes must also read the clock, since a Window has no goroutine.",
		ours: unbounded{w.Clear, w.Add, w.Contains, func() uint64 { return w.Stats().Bits }},
		peer: unbounded{func() { b.Reset() }, func(key []byte) bool { return !b.TestAndAdd(key) }, b.Test, func() uint64 { return uint64(b.Cells()) }},
	}.run(s, present, urls(uint64(n), n))
}

// A contest sets one of our filters beside one of tylertreat/BoomFilters.
type contest struct {
	name, peerName, lesser, note, lost string
	main                               bool // the performance page shows it
	ours, peer                         unbounded
}

func (c contest) run(s *measure.Session, present, absent [][]byte) {
	race := func(name string, keys [][]byte, ours, peer measure.Entrant) {
		peer.Name, peer.Lesser, peer.Differs = c.peerName, c.lesser, true
		s.Race(measure.Race{
			Name: c.name + "/" + name, Ops: len(keys), Note: c.note + " " + absentNote, Lost: c.lost,
			Brief: c.main, Headline: c.main && name == "present", Ours: ours, Others: []measure.Entrant{peer, hashFloor(keys)},
		})
	}
	over := func(keys [][]byte, call func([]byte) bool) func() uint64 {
		return func() uint64 { return countYes(keys, call) }
	}
	if c.main {
		race("Add", present, measure.Entrant{Reset: c.ours.reset, Run: over(present, c.ours.add)}, measure.Entrant{Reset: c.peer.reset, Run: over(present, c.peer.add)})
	}
	for _, f := range []unbounded{c.ours, c.peer} {
		f.reset()
		countYes(present, f.add)
	}
	if !c.main {
		absent = absent[:len(absent)/20]
	}
	sample := shuffled(present)[:len(absent)]
	race("present", sample, measure.Entrant{Run: over(sample, c.ours.contains)}, measure.Entrant{Target: 3, Run: over(sample, c.peer.contains)})
	race("absent", absent, measure.Entrant{Run: over(absent, c.ours.contains)}, measure.Entrant{Target: 3, Run: over(absent, c.peer.contains)})

	figure := func(name, unit string, atMost float64, of func(unbounded) float64) {
		s.Figure(measure.Figure{
			Name: c.name + "/" + name, Unit: unit, AtMost: atMost, Brief: c.main,
			Ours: of(c.ours), Others: []measure.Value{{Name: c.peerName, Value: of(c.peer)}},
		})
	}
	percent := func(keys [][]byte, f unbounded) float64 {
		return 100 * float64(countYes(keys, f.contains)) / float64(len(keys))
	}
	figure("size", "bits a key", 0, func(f unbounded) float64 { return float64(f.bits()) / float64(len(present)) })
	figure("wrong-yes", "%", 100*rate, func(f unbounded) float64 { return percent(absent, f) })
	if c.lesser != "" {
		figure("wrong-no", "%", 0, func(f unbounded) float64 { return 100 - percent(sample, f) })
	}
	if c.main {
		s.Race(measure.Race{
			Name: c.name + "/absent/cores=2", Ops: len(absent), Procs: goroutines, Ours: measure.Entrant{Run: together(absent, c.ours.contains)},
			Others: []measure.Entrant{{Name: "one core", Role: measure.Self, Run: over(absent, c.ours.contains)}},
		})
	}
}
