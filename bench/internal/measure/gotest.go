package measure

import (
	"math"
	"runtime"
	"strings"
	"testing"
)

// Test runs every race of the suite once at its small size, and checks that
// the entrants agree.
func Test(t *testing.T, suite Suite) {
	for _, g := range suite.Groups {
		t.Run(g.Name, func(t *testing.T) {
			s := &Session{host: t, small: true}
			s.race = func(r Race) { s.Check(r.check()) }
			s.figure = func(f Figure) {
				if math.IsNaN(f.Ours) || math.IsInf(f.Ours, 0) {
					t.Errorf("%s is %v", f.Name, f.Ours)
				}
			}
			g.Run(s)
		})
	}
}

// Benchmark runs the suite as benchmarks named GROUP/RACE/impl=ENTRANT.
func Benchmark(b *testing.B, suite Suite) {
	for _, g := range suite.Groups {
		if g.Long {
			continue
		}
		b.Run(g.Name, func(b *testing.B) {
			s := &Session{host: b}
			s.race = func(r Race) { b.Run(r.Name, r.benchmark) }
			s.figure = func(f Figure) { b.Run(f.Name, f.benchmark) }
			g.Run(s)
		})
	}
}

func (r Race) benchmark(b *testing.B) {
	if err := r.check(); err != nil {
		b.Fatal(err)
	}
	for _, e := range r.entrants() {
		b.Run(impl(e.Name), func(b *testing.B) {
			for b.Loop() {
				if e.Reset != nil {
					b.StopTimer()
					e.Reset()
					b.StartTimer()
				}
				runtime.KeepAlive(e.Run())
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(e.Ops), "ns/op")
		})
	}
}

func (f Figure) benchmark(b *testing.B) {
	for _, v := range append([]Value{{"sysalgo", f.Ours}}, f.Others...) {
		b.Run(impl(v.Name), func(b *testing.B) {
			b.ReportMetric(0, "ns/op") // a zero hides the column
			b.ReportMetric(v.Value, strings.ReplaceAll(f.Unit, " ", "-"))
		})
	}
}

func impl(name string) string { return "impl=" + strings.ReplaceAll(name, "/", "-") }
