package measure

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

// Test runs every race of the suite at its small size, and checks the answers.
func Test(t *testing.T, suite Suite) {
	for _, g := range suite.Groups {
		t.Run(g.Name, func(t *testing.T) {
			s := &Session{host: t, small: true}
			s.race = func(r race) {
				if err := r.check(); err != nil {
					t.Error(err)
				}
			}
			s.figure = func(f Figure) {
				if math.IsNaN(f.Ours) || math.IsInf(f.Ours, 0) {
					t.Errorf("%s is %v", f.Name, f.Ours)
				}
			}
			g.Run(s)
		})
	}
}

// Benchmark runs the suite as benchmarks named GROUP/ROW/impl=ENTRANT.
func Benchmark(b *testing.B, suite Suite) {
	for _, g := range suite.Groups {
		b.Run(g.Name, func(b *testing.B) {
			s := &Session{host: b}
			s.race = func(r race) { b.Run(r.name, r.benchmark) }
			s.figure = func(f Figure) { b.Run(f.Name, f.benchmark) }
			g.Run(s)
		})
	}
}

func (r race) benchmark(b *testing.B) {
	if err := r.check(); err != nil {
		b.Fatal(err)
	}
	for _, e := range r.entrants {
		b.Run(impl(e.name), func(b *testing.B) {
			var nanos float64
			for b.Loop() {
				nanos += e.turn()
			}
			b.ReportMetric(nanos/float64(b.N), "ns/op")
		})
	}
}

func (f Figure) benchmark(b *testing.B) {
	report := func(name string, value float64) {
		b.Run(impl(name), func(b *testing.B) {
			b.ReportMetric(0, "ns/op") // a zero hides the column
			b.ReportMetric(value, strings.ReplaceAll(f.Unit, " ", "-"))
		})
	}
	report(Ours, f.Ours)
	for _, name := range slices.Sorted(maps.Keys(f.Others)) {
		report(name, f.Others[name])
	}
}

func impl(name string) string {
	name, _, _ = strings.Cut(name, " (")
	return "impl=" + strings.ReplaceAll(name, "/", "-")
}
