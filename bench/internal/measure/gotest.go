package measure

import (
	"math"
	"strings"
	"testing"
)

// Test runs every race of the suite at its small size, and checks the answers.
func Test(t *testing.T, suite Suite) {
	for _, g := range suite.Groups {
		t.Run(g.Name, func(t *testing.T) {
			s := &Session{host: t, small: true}
			s.race = func(r race) { s.Check(r.check()) }
			s.figure = func(f Figure) {
				if math.IsNaN(f.Ours) || math.IsInf(f.Ours, 0) {
					t.Errorf("%s is %v", f.Name, f.Ours)
				}
			}
			g.Run(s)
		})
	}
}

// Benchmark runs the suite's races as benchmarks named GROUP/ROW/impl=ENTRANT.
func Benchmark(b *testing.B, suite Suite) {
	for _, g := range suite.Groups {
		b.Run(g.Name, func(b *testing.B) {
			g.Run(&Session{host: b, race: func(r race) { b.Run(r.name, r.benchmark) }, figure: func(Figure) {}})
		})
	}
}

func (r race) benchmark(b *testing.B) {
	if err := r.check(); err != nil {
		b.Fatal(err)
	}
	for _, e := range r.entrants {
		name, _, _ := strings.Cut(e.name, " (")
		b.Run("impl="+strings.ReplaceAll(name, "/", "-"), func(b *testing.B) {
			var nanos float64
			for b.Loop() {
				nanos += e.turn()
			}
			b.ReportMetric(nanos/float64(b.N), "ns/op")
		})
	}
}
