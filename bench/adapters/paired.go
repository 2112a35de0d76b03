package adaptersbench

import (
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

const callsPerTurn = 4

// A caller makes one call to a server each time. i counts its calls from 0.
type caller struct {
	name string
	call func(i int) error
}

// pairedCalls returns how many calls each side makes in a comparison.
func pairedCalls(s *measure.Session) int { return callsPerTurn * s.Size(1000, 2) }

// paired reports our time over another's, and then the median time of each.
//
// A round trip over loopback can double from one moment to the next, as the
// scheduler moves the two processes about. A race's long turns let that swamp
// a difference of a tenth. So here the two take turns of a few calls, and the
// figure is the median ratio of neighbouring turns.
func paired(s *measure.Session, f measure.Figure, ours func(i int) error, other caller) {
	s.Logf("%s", f.Name)
	callers := [2]caller{{"sysalgo", ours}, other}
	var micros [2][]float64
	var ratios []float64
	for turn := range pairedCalls(s) / callsPerTurn {
		first := random.IntN(2)
		for _, side := range []int{first, 1 - first} {
			start := time.Now()
			for i := range callsPerTurn {
				s.Check(callers[side].call(turn*callsPerTurn + i))
			}
			micros[side] = append(micros[side], float64(max(time.Since(start), 1))/1e3/callsPerTurn)
		}
		ratios = append(ratios, micros[0][turn]/micros[1][turn])
	}
	f.Unit, f.Ours = "× "+other.name, median(ratios)
	f.Others = []measure.Value{{Name: "our µs", Value: median(micros[0])}, {Name: "its µs", Value: median(micros[1])}}
	s.Figure(f)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
