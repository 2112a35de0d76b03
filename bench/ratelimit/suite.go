// Package ratelimitbench compares the ratelimit and redislimit packages with
// other libraries.
package ratelimitbench

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "ratelimit", Groups: []measure.Group{
	{Name: "allow", Run: allow},
	{Name: "leaky", Run: leaky},
	{Name: "waiters", Run: waiters},
	{Name: "queues", Run: queues},
	{Name: "keyed", Run: keyed},
	{Name: "saving", Run: saving},
	{Name: "middleware", Run: middleware},
	{Name: "growth", Run: growth},
	{Name: "redis", Run: shared},
}}

// split returns a run that divides the operations from 0 to ops between
// goroutines, and adds up what they return.
func split(goroutines, ops int, work func(from, to int) uint64) func() uint64 {
	return func() uint64 {
		var sum atomic.Uint64
		var wg sync.WaitGroup
		for g := range goroutines {
			wg.Go(func() { sum.Add(work(ops*g/goroutines, ops*(g+1)/goroutines)) })
		}
		wg.Wait()
		return sum.Load()
	}
}

// percentile sorts times, and returns one of them in milliseconds.
func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return times[(len(times)-1)*p/100].Seconds() * 1000
}

func one(ok bool) uint64 {
	if ok {
		return 1
	}
	return 0
}
