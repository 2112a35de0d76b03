package region

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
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
	const scale = 0x1p990 // keeps the products of tiny differences from underflow
	left, right := (b.Lon-a.Lon)*scale*(p.Lat-a.Lat), (b.Lat-a.Lat)*scale*p.eastOf(a.Lon)
	// Each product has been rounded at most four times. 1e-300 covers underflow.
	if area := left - right; math.Abs(area) > 1e-15*(math.Abs(left)+math.Abs(right))+1e-300 {
		return area
	}
	return exactSide(a, b, p)
}

// exactSide multiplies the area out, so that it is a sum of products of inputs.
func exactSide(a, b Point, p probe) float64 {
	var positive, negative fixedPoint
	for _, f := range [...][2]float64{
		{a.Lon, b.Lat}, {-a.Lon, p.Lat}, {b.Lon, p.Lat}, {-b.Lon, a.Lat},
		{p.Lon, a.Lat}, {-p.Lon, b.Lat}, {p.tail, a.Lat}, {-p.tail, b.Lat},
	} {
		if math.Signbit(f[0]) == math.Signbit(f[1]) {
			positive.addProduct(f[0], f[1])
		} else {
			negative.addProduct(f[0], f[1])
		}
	}
	return float64(slices.Compare(positive[:], negative[:]))
}

// A fixedPoint has a bit for every power of two in a product of two coordinates,
// from the square of the least float upwards. Its highest word is first.
type fixedPoint [36]uint64

// addProduct adds |x·y|, with no rounding.
func (sum *fixedPoint) addProduct(x, y float64) {
	xDigits, xShift := unpack(x)
	yDigits, yShift := unpack(y)
	hi, lo := bits.Mul64(xDigits, yDigits)
	at, shift := len(sum)-1-int(xShift+yShift)/64, (xShift+yShift)%64
	var carry uint64
	sum[at], carry = bits.Add64(sum[at], lo<<shift, 0)
	sum[at-1], carry = bits.Add64(sum[at-1], hi<<shift|lo>>(64-shift), carry)
	carry += hi >> (64 - shift)
	for at -= 2; carry != 0; at-- {
		sum[at], carry = bits.Add64(sum[at], carry, 0)
	}
}

// unpack returns |x| as digits<<shift times the least float.
func unpack(x float64) (digits, shift uint64) {
	word := math.Float64bits(math.Abs(x))
	shift = max(word>>52, 1) - 1
	return word - shift<<52, shift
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
	return cmp.Compare(side(a, b, probe{Point: p}), 0)*cmp.Compare(side(a, b, probe{Point: q}), 0) <= 0
}
