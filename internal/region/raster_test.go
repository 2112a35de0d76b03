package region

import (
	"math"
	"math/rand/v2"
	"testing"
)

// checkRaster draws p around some of the picked points, and asks about others.
func checkRaster(t *testing.T, rng *rand.Rand, p *Polygon, pick func() Point) {
	for range 3 {
		at, pixel := pick(), math.Ldexp(1, 2-rng.IntN(8))
		corner := Point{math.Floor(at.Lat) - 32*pixel, math.Remainder(math.Floor(at.Lon)-32*pixel, 360)}
		var r Raster
		p.Draw(&r, corner, pixel)
		for i := range 100 {
			row, col := rng.IntN(RasterSide), rng.IntN(RasterSide)
			q := Point{corner.Lat + (float64(row)+float64(i%3)/2)*pixel, corner.Lon + (float64(col)+float64(i/3%3)/2)*pixel}
			q.Lon = math.Remainder(q.Lon, 360)
			touched, filled := r.Touched[row]>>col&1 != 0, r.Filled[row]>>col&1 != 0
			if in := p.Contains(q); math.Abs(q.Lat) <= 90 && (in && !touched || !in && filled) {
				t.Fatalf("Contains(%v) is %v, in a pixel of %v that is touched: %v, filled: %v", q, in, pixel, touched, filled)
			}
		}
	}
}

func TestRasterOfASquare(t *testing.T) {
	p, err := NewPolygon([][]Point{{{1.5, 178.5}, {1.5, 181.5}, {4.5, 181.5}, {4.5, 178.5}}})
	if err != nil {
		t.Fatal(err)
	}
	var got Raster
	p.Draw(&got, Point{0, 177}, 1)
	want := Raster{Touched: [RasterSide]uint64{0, 0b11110, 0b11110, 0b11110, 0b11110}, Filled: [RasterSide]uint64{0, 0, 0b1100, 0b1100}}
	if got != want {
		t.Fatalf("got %b", got)
	}
}
