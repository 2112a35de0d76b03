package ratelimitbench

import (
	"fmt"
	"time"

	juju "github.com/juju/ratelimit"
	"golang.org/x/time/rate"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/ratelimit"
)

var (
	ample  = ratelimit.Limit{Count: 1e9, Per: time.Second, Burst: 1e9}
	scarce = ratelimit.Limit{Count: 1, Per: 24 * time.Hour, Burst: 1}
)

func allow(s *measure.Session) {
	ops := s.Size(200_000, 1000)
	for cores := 1; cores <= 2; cores++ {
		for _, c := range []struct {
			answer string
			limit  ratelimit.Limit
		}{{"admit", ample}, {"refuse", scarce}} {
			interval := c.limit.Per / time.Duration(c.limit.Count)
			x := rate.NewLimiter(rate.Every(interval), int(c.limit.Burst))
			j := juju.NewBucket(interval, c.limit.Burst)
			x.Allow()
			j.TakeAvailable(1)
			floors := []measure.Entrant{{Name: "time.Since", Role: measure.Floor, Within: 1.2, Run: split(cores, ops, readClock)}}
			note := ""
			if cores > 1 {
				note = "Two goroutines share one bucket. The time is the wall time over all their calls."
			}
			if cores > 1 && c.limit == ample {
				floors[0].Within = 1.5
			}
			s.Race(measure.Race{
				Name: fmt.Sprintf("Allow/%s/cores=%d", c.answer, cores), Note: note,
				Ops: ops, Procs: cores, NoAlloc: true, Headline: cores == 1 && c.limit == ample, Brief: c.limit == ample,
				Lost: "Allow is mostly a read of the clock; to admit it adds an atomic write, and on two cores it must first find its core's lane.",
				Ours: measure.Entrant{Run: split(cores, ops, allowing(s, c.limit))},
				Others: append([]measure.Entrant{
					{Name: "x/time/rate", Target: 2.5, Run: split(cores, ops, func(from, to int) (n uint64) {
						for range to - from {
							n += one(x.Allow())
						}
						return n
					})},
					{Name: "juju/ratelimit", Target: 1.6, Run: split(cores, ops, func(from, to int) (n uint64) {
						for range to - from {
							n += uint64(j.TakeAvailable(1))
						}
						return n
					})},
				}, floors...),
			})
		}
	}
	s.Race(measure.Race{
		Name: "Allow/admit, draining a burst/cores=2", Ops: ops, Procs: 2, NoAlloc: true,
		Note:   "Tokens go faster than they come, so the cores must share one word.",
		Ours:   measure.Entrant{Run: split(2, ops, allowing(s, ratelimit.Limit{Count: 1e6, Per: time.Second, Burst: 1e12}))},
		Others: []measure.Entrant{{Name: "time.Since", Role: measure.Floor, Run: split(2, ops, readClock)}},
	})
	s.Race(measure.Race{
		Name: "Allow/awkward rate", Ops: ops, NoAlloc: true,
		Note:   "12,500,000,001 a second shares no factor with a second's nanoseconds, so the bucket renews its window often.",
		Ours:   measure.Entrant{Run: split(1, ops, allowing(s, ratelimit.Limit{Count: 12_500_000_001, Per: time.Second}))},
		Others: []measure.Entrant{{Name: "a round rate", Role: measure.Self, Run: split(1, ops, allowing(s, ample))}},
	})
}

// allowing returns a loop of Allow on a bucket that has given out one token.
func allowing(s *measure.Session, l ratelimit.Limit) func(from, to int) uint64 {
	b, err := ratelimit.NewTokenBucket(l)
	s.Check(err)
	b.Allow()
	return func(from, to int) (n uint64) {
		for range to - from {
			n += one(b.Allow())
		}
		return n
	}
}

func readClock(from, to int) (n uint64) {
	start := time.Now()
	for range to - from {
		n += uint64(time.Since(start))
	}
	return n
}
