package ratelimitbench

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// leaky measures the pace that one caller gets on real timers.
func leaky(s *measure.Session) {
	const perSecond = 10_000
	calls := s.Size(3000, 20)
	pace := func(wait func(context.Context) error) float64 {
		start := time.Now()
		for range calls + 1 { // the first goes at once
			s.Check(wait(context.Background()))
		}
		return float64(calls) / time.Since(start).Seconds()
	}
	b, err := ratelimit.NewLeakyBucket(ratelimit.LeakyConfig{Count: perSecond, Per: time.Second, Capacity: 1})
	s.Check(err)
	s.Figure(measure.Figure{
		Name: "LeakyBucket.Wait at 10,000 a second", Unit: "calls a second", Ours: pace(b.Wait),
		Note:   "One caller waits in a loop. The peer has a burst of 1, its setting for even spacing, and loses the time by which each timer is late.",
		Others: []measure.Value{{Name: "x/time/rate", Value: pace(rate.NewLimiter(perSecond, 1).Wait)}},
	})
}

// waiters checks that a long queue costs no more for each waiter than a short one.
func waiters(s *measure.Session) {
	queueAndCancel := func(n int) func() uint64 {
		b, err := ratelimit.NewLeakyBucket(ratelimit.LeakyConfig{Count: 1, Per: time.Hour, Capacity: n})
		s.Check(err)
		s.Check(b.Wait(context.Background())) // the only turn of this hour
		return func() uint64 {
			ctx, cancel := context.WithCancel(context.Background())
			var wg sync.WaitGroup
			for range n {
				wg.Go(func() { _ = b.Wait(ctx) })
			}
			for b.Len() < n {
				runtime.Gosched()
			}
			cancel()
			wg.Wait()
			return uint64(b.Len())
		}
	}
	n := s.Size(10_000, 100)
	s.Race(measure.Race{
		Name: fmt.Sprintf("LeakyBucket.Wait/waiters=%d", n), Ops: n,
		Note:   "The time to start a goroutine, queue it and cancel it.",
		Ours:   measure.Entrant{Run: queueAndCancel(n)},
		Others: []measure.Entrant{{Name: fmt.Sprintf("waiters=%d", n/10), Role: measure.Self, Ops: n / 10, Run: queueAndCancel(n / 10)}},
	})
}
