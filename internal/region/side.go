package region

import (
	"cmp"
	"math"
	"math/big"
)

// A probe is a point that may have been moved by whole turns of the globe. Its
// longitude is Lon + tail, where tail is what the move lost to rounding.
type probe struct {
	Point
	tail float64
}

// moved returns a point on the globe, so many degrees further east.
func moved(p Point, by float64) probe {
	lon := p.Lon + by
	return probe{Point{p.Lat, lon}, p.Lon - (lon - by)}
}

// eastOf returns a number with the sign of the probe's longitude less lon.
func (p probe) eastOf(lon float64) float64 { return p.Lon - lon + p.tail }

// side returns a positive number if p is left of the line from a to b, a negative
// one if it is right, and 0 if it is on the line. The sign is exact.
func side(a, b Point, p probe) float64 {
	dx, dy := b.Lon-a.Lon, b.Lat-a.Lat
	area := dx*(p.Lat-a.Lat) - dy*(p.Lon-a.Lon)
	// No difference exceeds 2·maxLon, so rounding and the tail together move the
	// area by less than 2e-12 for each degree of the edge. 1e-300 covers underflow.
	if math.Abs(area) > 4e-12*(math.Abs(dx)+math.Abs(dy))+1e-300 {
		return area
	}
	return exactSide(a, b, p)
}

// exactSide multiplies the area out, so that it is a sum of products of inputs.
func exactSide(a, b Point, p probe) float64 {
	products := [...][2]float64{
		{a.Lon, b.Lat}, {-a.Lon, p.Lat}, {b.Lon, p.Lat}, {-b.Lon, a.Lat},
		{p.Lon, a.Lat}, {-p.Lon, b.Lat}, {p.tail, a.Lat}, {-p.tail, b.Lat},
	}
	var parts [2 * len(products)]float64
	sum := parts[:0]
	for _, f := range products {
		if f[0] == 0 || f[1] == 0 {
			continue
		}
		rounded := float64(f[0] * f[1]) // the conversion forbids fusing
		if math.Abs(rounded) < 1e-280 { // what it lost would underflow
			return signOfSum(products[:])
		}
		sum = addExactly(addExactly(sum, math.FMA(f[0], f[1], -rounded)), rounded)
	}
	if len(sum) == 0 {
		return 0
	}
	return sum[len(sum)-1]
}

// addExactly adds x, in place, to a number that is kept as a sum of floats. They
// are not zero, share no bit position and grow in size, so the last has the
// number's sign. Shewchuk calls this an expansion.
func addExactly(sum []float64, x float64) []float64 {
	grown := sum[:0]
	for _, part := range sum {
		total := x + part
		kept := total - x
		if lost := (x - (total - kept)) + (part - kept); lost != 0 {
			grown = append(grown, lost)
		}
		x = total
	}
	if x != 0 {
		grown = append(grown, x)
	}
	return grown
}

// signOfSum adds up products that are too small for floats.
func signOfSum(products [][2]float64) float64 {
	const bits = 2200 // from the square of the least float to that of maxLon
	sum := new(big.Float).SetPrec(bits)
	for _, f := range products {
		sum.Add(sum, new(big.Float).SetPrec(bits).Mul(big.NewFloat(f[0]), big.NewFloat(f[1])))
	}
	return float64(sum.Sign())
}

// touches reports whether the edge from a to b has a point in a box.
func touches(a, b Point, box *Box) bool {
	if a.Lat < box.South && b.Lat < box.South || a.Lat > box.North && b.Lat > box.North ||
		a.Lon < box.West && b.Lon < box.West || a.Lon > box.East && b.Lon > box.East {
		return false
	}
	if a.Lat == b.Lat || a.Lon == b.Lon {
		return true
	}
	// The line must pass between the two corners that are furthest from it.
	p, q := Point{box.South, box.East}, Point{box.North, box.West}
	if (a.Lat < b.Lat) != (a.Lon < b.Lon) {
		p.Lon, q.Lon = q.Lon, p.Lon
	}
	return passesBetween(a, b, p, q)
}

// edgesMeet reports whether the edges from a to b and from c to d share a point.
func edgesMeet(a, b, c, d Point) bool {
	one, other := BoxAround([]Point{a, b}), BoxAround([]Point{c, d})
	return one.meets(&other) && passesBetween(a, b, c, d) && passesBetween(c, d, a, b)
}

// passesBetween reports whether the line through a and b meets the edge from p to q.
func passesBetween(a, b, p, q Point) bool {
	return cmp.Compare(side(a, b, probe{Point: p}), 0)*cmp.Compare(side(a, b, probe{Point: q}), 0) <= 0
}
