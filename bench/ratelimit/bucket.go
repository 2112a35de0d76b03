package ratelimitbench

import (
	"context"
	"fmt"
	"time"

	juju "github.com/juju/ratelimit"
	"golang.org/x/time/rate"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/ratelimit"
)

func allow(s *measure.Session) {
	calls := make([]struct{}, s.Size(100_000, 1000))
	for _, c := range []struct {
		answer   string
		limit    ratelimit.Limit
		admitted int
	}{
		{"admit", ratelimit.Limit{Count: 1e9, Per: time.Second, Burst: 1e9}, len(calls)},
		{"refuse", ratelimit.Limit{Count: 1, Per: 24 * time.Hour, Burst: 1}, 0},
	} {
		ours := measure.Must(ratelimit.NewTokenBucket(c.limit))
		peer := juju.NewBucket(c.limit.Per/time.Duration(c.limit.Count), c.limit.Burst)
		ours.Allow()
		peer.TakeAvailable(1)
		want := uint64(c.admitted)
		for _, n := range []int{1, 2} {
			s.Race(fmt.Sprintf("Allow/%s/goroutines=%d", c.answer, n),
				measure.Parallel(measure.Ours, n, calls, func(struct{}) uint64 { return measure.One(ours.Allow()) }).Want(want).NoAlloc(),
				measure.Parallel("juju/ratelimit", n, calls, func(struct{}) uint64 { return uint64(peer.TakeAvailable(1)) }).Want(want))
		}
	}
}

// reserve books a token with each call, in a bucket that has it and in one that is overdrawn.
func reserve(s *measure.Session) {
	calls := make([]struct{}, s.Size(100_000, 1000))
	want := uint64(len(calls))
	for _, c := range []struct {
		turn      string
		perSecond int64
	}{{"now", 1e9}, {"later", 100}} {
		ours := measure.Must(ratelimit.NewTokenBucket(ratelimit.Limit{Count: c.perSecond, Per: time.Second}))
		x := rate.NewLimiter(rate.Limit(c.perSecond), int(c.perSecond))
		peer := juju.NewBucket(time.Second/time.Duration(c.perSecond), c.perSecond)
		s.Race("Reserve/turn="+c.turn,
			measure.Count(measure.Ours, calls, func(struct{}) bool {
				r, _ := ours.Reserve(1, ratelimit.Never)
				return r.OK()
			}).Want(want).NoAlloc(),
			measure.Count("x/time/rate", calls, func(struct{}) bool { return x.Reserve().OK() }).Want(want),
			measure.Count("juju/ratelimit", calls, func(struct{}) bool {
				_, ok := peer.TakeMaxDuration(1, ratelimit.Never)
				return ok
			}).Want(want))
	}
}

// leaky measures the pace that one caller gets on real timers. The peer has a burst
// of 1, which is its setting for even spacing.
func leaky(s *measure.Session) {
	const perSecond = 10_000
	ctx, calls := context.Background(), s.Size(2000, 20)
	pace := func(wait func(context.Context) error) float64 {
		start := time.Now()
		for range calls + 1 { // the first goes at once
			s.Check(wait(ctx))
		}
		return float64(calls) / time.Since(start).Seconds()
	}
	ours := measure.Must(ratelimit.NewLeakyBucket(ratelimit.LeakyConfig{Count: perSecond, Per: time.Second, Capacity: 1}))
	s.Figure("LeakyBucket.Wait/limit=10000", "calls a second", pace(ours.Wait), measure.Others{"x/time/rate": pace(rate.NewLimiter(perSecond, 1).Wait)})

	keys := addresses(s.Size(100_000, 100))
	_, size := measure.Heap(len(keys), func() *ratelimit.KeyedLeaky {
		k := measure.Must(ratelimit.NewKeyedLeaky(len(keys), ratelimit.LeakyConfig{Count: 1, Per: time.Hour, Capacity: 1}))
		for _, key := range keys {
			s.Check(k.Wait(ctx, key))
		}
		return k
	})
	s.Figure("Memory/KeyedLeaky/keys=100k", "bytes a key with no waiter", size, nil)
}
