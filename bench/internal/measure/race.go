package measure

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"
)

const (
	turnTime  = 20 * time.Millisecond // an entrant repeats its run for this long in each round
	raceTime  = 2 * time.Second       // a race stops after this long, once it has had minRounds
	minRounds = 5
)

type race struct {
	name     string
	entrants []Entrant // ours first
	growth   bool
}

// check runs each entrant, which also warms it up. It fails if an answer is wrong
// or could not have been, or if an entrant allocates that should not.
func (r race) check() error {
	first := r.entrants[0]
	var ours uint64
	compared := first.bounded
	for i, e := range r.entrants {
		got := e.Answer()
		if i == 0 {
			ours = got
		}
		switch {
		case e.ops <= 0:
			return fmt.Errorf("%s: %s has no operations", r.name, e.name)
		case e.bounded && (got < e.least || got > e.most):
			return fmt.Errorf("%s: %s answers %d, which is outside [%d, %d]", r.name, e.name, got, e.least, e.most)
		case !e.bounded && got != ours:
			return fmt.Errorf("%s: %s answers %d, and %s answers %d", r.name, e.name, got, first.name, ours)
		case !e.bounded && got == 0:
			return fmt.Errorf("%s: %s answers 0, as it would if it did nothing", r.name, e.name)
		case e.noAlloc && !raceDetector() && e.allocates():
			return fmt.Errorf("%s: %s allocates", r.name, e.name)
		}
		compared = compared || i > 0 && !e.bounded
	}
	if !compared {
		return fmt.Errorf("%s: nothing checks the answer of %s", r.name, first.name)
	}
	return nil
}

// allocates reports whether e's operations allocate. A long run may allocate a
// few times to start its goroutines. The count is the whole process's, so e has
// three tries.
func (e Entrant) allocates() bool {
	for range 3 {
		e.before()
		start := memStats().Mallocs
		e.run()
		if memStats().Mallocs-start <= uint64(min(8, e.ops/10)) {
			return false
		}
	}
	return true
}

// raceDetector reports whether the race detector is on. It empties sync.Pools at
// random, so that code which uses one allocates.
func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// A Timing is the result of a race.
type Timing struct {
	Name     string
	Growth   bool
	Entrants []Time // ours first
}

// A Time is one entrant's result. Both numbers are medians over the rounds.
type Time struct {
	Name     string
	Nanos    float64 // for one operation
	Ratio    float64 // its time over ours in the same round
	ForScale bool
}

// time gives the entrants turns for up to so many rounds. A different one opens each round.
func (r race) time(rounds int) Timing {
	nanos := make([][]float64, len(r.entrants))
	runtime.GC()
	start := time.Now()
	for round := 0; round < rounds && (round < minRounds || time.Since(start) < raceTime); round++ {
		for turn := range r.entrants {
			i := (round + turn) % len(r.entrants)
			nanos[i] = append(nanos[i], r.entrants[i].turn())
		}
	}
	t := Timing{Name: r.name, Growth: r.growth}
	for i, e := range r.entrants {
		ratios := slices.Clone(nanos[i])
		for round := range ratios {
			ratios[round] /= nanos[0][round]
		}
		t.Entrants = append(t.Entrants, Time{e.name, Median(nanos[i]), Median(ratios), e.forScale})
	}
	return t
}

// turn returns the nanoseconds of one operation.
func (e Entrant) turn() float64 {
	var spent time.Duration
	runs, allocated := 0, memStats().TotalAlloc
	for begun := time.Now(); runs == 0 || time.Since(begun) < turnTime; runs++ {
		e.before()
		start := time.Now()
		e.run()
		spent += time.Since(start)
	}
	// Collect now if this entrant's garbage may have begun a collection that
	// would run during the next one's turn.
	if m := memStats(); m.TotalAlloc-allocated > 1<<20 && m.HeapAlloc > m.NextGC/4*3 {
		runtime.GC()
	}
	return float64(spent) / float64(runs) / float64(e.ops)
}

// Median returns the median of one or more values.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
