package ratelimitbench

import (
	"context"
	"errors"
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

// queues gives each of many keys a waiter, and measures how late they go.
func queues(s *measure.Session) {
	n, gap := s.Size(100_000, 100), time.Duration(s.Size(1000, 20))*time.Millisecond
	keys, ctx := addresses(0, n), context.Background()
	newLines := func(gap time.Duration) *ratelimit.KeyedLeaky {
		k, err := ratelimit.NewKeyedLeaky(n, ratelimit.LeakyConfig{Count: 1, Per: gap, Capacity: 1})
		s.Check(err)
		return k
	}

	// The keys arrive evenly over one gap, so all are waiting at its end.
	lateness := func(wait func(i int) error) float64 {
		runtime.GC()
		late, start := make([]time.Duration, n), time.Now()
		var wg sync.WaitGroup
		for i := range n {
			time.Sleep(time.Until(start.Add(gap * time.Duration(i) / time.Duration(n))))
			wg.Go(func() {
				turn := time.Now().Add(gap)
				s.Check(errors.Join(wait(i), wait(i)))
				late[i] = time.Since(turn)
			})
		}
		wg.Wait()
		return percentile(late, 99)
	}
	// Whichever went first would pay for growing the heap and the stacks.
	sleep := func(int) error { time.Sleep(gap / 2); return nil }
	lateness(sleep)
	k, peers := newLines(gap), make([]*rate.Limiter, n)
	for i := range peers {
		peers[i] = rate.NewLimiter(rate.Every(gap), 1)
	}
	s.Figure(measure.Figure{
		Name: fmt.Sprintf("KeyedLeaky lateness/keys=%d", n), Unit: "ms, 99th percentile", Brief: true,
		Note: "Each key has a waiter, and their turns are spread over a second. The peer is a limiter for each key, made beforehand.",
		Ours: lateness(func(i int) error { return k.Wait(ctx, keys[i]) }),
		Others: []measure.Value{
			{Name: "x/time/rate", Value: lateness(func(i int) error { return peers[i].Wait(ctx) })},
			{Name: "time.Sleep alone", Value: lateness(sleep)},
		},
	})

	// The runtime keeps the records of those goroutines, so these add none.
	k = newLines(time.Hour)
	_, active := measure.Heap(func() bool {
		for _, key := range keys {
			s.Check(k.Wait(ctx, key))
		}
		return true
	})
	waiting, cancel := context.WithCancel(ctx)
	var all, started sync.WaitGroup
	_, waiter := measure.Heap(func() bool {
		started.Add(n)
		for _, key := range keys {
			all.Go(func() {
				started.Done()
				_ = k.Wait(waiting, key) // it is cancelled
			})
		}
		started.Wait()
		return true
	})
	cancel()
	all.Wait()
	s.Figure(measure.Figure{
		Name: fmt.Sprintf("KeyedLeaky memory/keys=%d", n), Unit: "bytes a key", Ours: (active + waiter) / float64(n), Brief: true,
		Note:   "Each key has a waiter, whose goroutine's stack is not counted. An idle key holds nothing.",
		Others: []measure.Value{{Name: "active, with no waiter", Value: active / float64(n)}},
	})
}
