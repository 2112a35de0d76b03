// Package measure checks and times races between this library and others.
//
// A [Suite] is written once and run in three ways: [Run] times its races,
// [Benchmark] offers them to benchstat, and [Test] checks their answers on small
// input. The module's README shows how to write a race.
package measure

import (
	"runtime"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// A Suite holds the races of one package.
type Suite struct {
	Name   string
	Groups []Group
	NoBar  bool // the chart leaves it out
}

// A Group builds one workload, and reports races and figures on it. What it
// built is dropped before the next group starts.
type Group struct {
	Name string
	Run  func(*Session)
}

// A host is what a session runs in: a test, a benchmark or the command.
type host interface {
	engine.T
	TempDir() string
}

// A Session takes a group's races and figures. Its Fatalf, Skipf, Cleanup and
// TempDir are like those of a test.
type Session struct {
	host
	small  bool
	race   func(race)
	figure func(Figure)
}

// Size returns full, or small when only the answers are being checked.
func (s *Session) Size(full, small int) int {
	if s.small {
		return small
	}
	return full
}

// Check ends the group if err is not nil.
func (s *Session) Check(err error) {
	if err != nil {
		s.Helper()
		s.Fatalf("%v", err)
	}
}

// Race checks the entrants' answers, and then times them. The name is a job and
// its input, as in "Get/nodes=100". A pattern may leave any race out, so nothing
// that follows may rely on its having run.
//
// Every race counts toward its package's bar in the chart, unless all the others
// are only there [Entrant.ForScale].
func (s *Session) Race(name string, ours Entrant, others ...Entrant) {
	s.race(race{name: name, entrants: append([]Entrant{ours}, others...)})
}

// Growth races our code against itself on a tenth of the data. The entrants are
// named for their sizes.
func (s *Session) Growth(name string, large, tenth Entrant) {
	s.race(race{name: name, entrants: []Entrant{large, tenth}, growth: true})
}

// Figure reports a measurement that is not a time, such as bytes a key.
func (s *Session) Figure(name, unit string, ours float64, others Others) {
	s.figure(Figure{name, unit, ours, others})
}

// A Figure is a measurement that is not a time.
type Figure struct {
	Name, Unit string
	Ours       float64
	Others     Others
}

// Others holds the values that stand beside ours in a figure, by name.
type Others map[string]float64

// Heap calls build, and returns its result and the bytes of live heap that it
// added for each of n items.
func Heap[T any](n int, build func() T) (T, float64) {
	before := liveHeap()
	built := build()
	added := liveHeap() - before
	runtime.KeepAlive(build) // or the input that it holds could be freed, and be subtracted
	return built, added / float64(n)
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the second empties sync.Pools
	return float64(memStats().HeapAlloc)
}

func memStats() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

// Must returns v, and panics if err is not nil.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// One returns 1 for true and 0 for false.
func One(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
