package region

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Edges of every length and slope are traced through a grid of unit cells, and each
// cell is checked with the exact tests.
func TestTraceAgainstEveryCell(t *testing.T) {
	const side = 8
	rng := rand.New(rand.NewPCG(20, 0))
	g := newGrid(Point{}, 1, 1, margin, side)
	reach := func() float64 { return math.Ldexp(float64(rng.IntN(7)-3), rng.IntN(70)-40) }
	for range 5000 {
		through, lat, lon := Point{float64(rng.IntN(4*side)) / 4, float64(rng.IntN(4*side)) / 4}, reach(), reach()
		a, b := Point{through.Lat - lat, through.Lon - lon}, Point{through.Lat + lat, through.Lon + lon}
		var rows [side]coverage
		for row, s := range g.trace(g.offset(a), g.offset(b)) {
			rows[row] = s
		}
		for cell := range side * side {
			row, col := cell/side, cell%side
			south, west := float64(row), float64(col)
			near := rows[row].near>>col&1 != 0
			if !near && touches(a, b, &Box{south - margin, west - margin, south + 1 + margin, west + 1 + margin}) {
				t.Fatalf("the edge from %v to %v touches cell %d", a, b, cell)
			}
			if near && math.Abs(lat) > 1 && !touches(a, b, &Box{south - 1, west - 1, south + 2, west + 2}) {
				t.Fatalf("the edge from %v to %v is far from cell %d", a, b, cell)
			}
		}
	}
}
