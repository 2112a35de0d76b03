package measure

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"
)

const (
	sampleTime = 30 * time.Millisecond // an entrant repeats its Run for this long in each round
	raceTime   = 3 * time.Second       // a race stops after this long, once it has minRounds
	minRounds  = 5
	maxRounds  = 11
)

func (r Race) entrants() []Entrant {
	all := append([]Entrant{r.Ours}, r.Others...)
	for i := range all {
		all[i].Ops = cmp.Or(all[i].Ops, r.Ops)
	}
	return all
}

func (e Entrant) reset() {
	if e.Reset != nil {
		e.Reset()
	}
}

// check runs each entrant once, which also warms it up, and compares answers.
func (r Race) check() error {
	var ours uint64
	for i, e := range r.entrants() {
		e.reset()
		digest := e.Run()
		switch {
		case e.Ops <= 0:
			return fmt.Errorf("%s: Ops is not set", r.Name)
		case i == 0:
			ours = digest
		case e.Differs && r.Note == "":
			return fmt.Errorf("%s: no note says how %s differs", r.Name, e.Name)
		case e.Role == Peer && !e.Differs && digest != ours:
			return fmt.Errorf("%s: %s answers %d, and %s answers %d", r.Name, e.Name, digest, r.Ours.Name, ours)
		}
	}
	return nil
}

// time samples the entrants turn about. A different one opens each round.
func (r Race) time() raceResult {
	entrants := r.entrants()
	nanos := make([][]float64, len(entrants))
	allocs := make([][]float64, len(entrants))
	runtime.GC()
	start := time.Now()
	for round := 0; round < maxRounds && (round < minRounds || time.Since(start) < raceTime); round++ {
		for turn := range entrants {
			i := (round + turn) % len(entrants)
			ns, n := entrants[i].sample()
			nanos[i], allocs[i] = append(nanos[i], ns), append(allocs[i], n)
		}
	}
	result := raceResult{Name: r.Name, Note: r.Note, NoAlloc: r.NoAlloc, Headline: r.Headline, Brief: r.Brief, Lost: r.Lost}
	for i, e := range entrants {
		result.Times = append(result.Times, timing{
			Name: e.Name, Lesser: e.Lesser, Role: e.Role, Target: e.Target, Within: e.Within,
			Nanos: median(nanos[i]), Allocs: median(allocs[i]),
		})
	}
	return result
}

// sample returns the nanoseconds and allocations of one operation.
func (e Entrant) sample() (nanos, allocs float64) {
	var first, before, after runtime.MemStats
	var spent time.Duration
	var runs, mallocs uint64
	runtime.ReadMemStats(&first)
	for begun := time.Now(); runs == 0 || time.Since(begun) < sampleTime; runs++ {
		e.reset()
		runtime.ReadMemStats(&before)
		start := time.Now()
		runtime.KeepAlive(e.Run())
		spent += time.Since(start)
		runtime.ReadMemStats(&after)
		mallocs += after.Mallocs - before.Mallocs
	}
	// Collect now if this entrant's garbage may have begun a collection that
	// would run during the next one's turn.
	if after.TotalAlloc-first.TotalAlloc > 1<<20 && after.HeapAlloc > after.NextGC/4*3 {
		runtime.GC()
	}
	ops := float64(runs) * float64(e.Ops)
	return float64(spent) / ops, float64(mallocs) / ops
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
