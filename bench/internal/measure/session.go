package measure

import (
	"fmt"
	"os"
	"runtime"
)

// A host is what a session runs in: a test, a benchmark or the command.
type host interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// A Session takes a group's races and figures. Its Logf, Fatalf, Skipf,
// Cleanup and TempDir are like those of a test.
type Session struct {
	host
	small  bool
	race   func(Race)
	figure func(Figure)
}

// Size returns full, or small when the suite runs as a test.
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

// Race times the entrants, once their answers are seen to agree.
func (s *Session) Race(r Race) {
	if r.Ours.Name == "" {
		r.Ours.Name = "sysalgo"
	}
	if r.Procs > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(r.Procs))
	}
	s.race(r)
}

// Figure reports a measurement.
func (s *Session) Figure(f Figure) { s.figure(f) }

// Heap calls build, and returns its result and the bytes of live heap that it
// added. Whatever build reads must stay alive until Heap has returned.
func Heap[T any](build func() T) (T, float64) {
	before := liveHeap()
	v := build()
	return v, liveHeap() - before
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the second empties sync.Pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// A console is the host of one group under Main.
type console struct {
	cleanups []func()
	err      error
}

// run calls f, and returns the reason if it failed or was skipped.
func (c *console) run(f func()) error {
	done := make(chan struct{})
	go func() { // its own goroutine, so that Fatalf can end it
		defer close(done)
		defer func() {
			for _, cleanup := range c.cleanups {
				defer cleanup()
			}
		}()
		f()
	}()
	<-done
	return c.err
}

func (c *console) Helper()          {}
func (c *console) Cleanup(f func()) { c.cleanups = append(c.cleanups, f) }

func (c *console) Logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "    %s\n", fmt.Sprintf(format, args...))
}

func (c *console) Fatalf(format string, args ...any) {
	c.err = fmt.Errorf(format, args...)
	runtime.Goexit()
}

func (c *console) Skipf(format string, args ...any) {
	c.Fatalf("%w: %s", errSkipped, fmt.Sprintf(format, args...))
}

func (c *console) TempDir() string {
	dir, err := os.MkdirTemp("", "sysalgo-bench")
	if err != nil {
		c.Fatalf("%v", err)
	}
	c.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
