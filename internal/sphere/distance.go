package sphere

import "math"

// Products here are wrapped in float64 wherever a sum follows. That forbids
// fused multiply-add, so every machine ranks near ties alike.

// Distance returns the great-circle distance between two points on the globe.
func Distance(lat1, lon1, lat2, lon2 float64) float64 {
	return Meters(Rank(lat1, lon1, Cos(lat1), lat2, lon2))
}

// Rank returns a number that grows with the distance between two points, and
// costs less. Up to a quarter of the way round it is the haversine of the angle.
// The caller supplies Cos(lat1), since it measures from there many times.
func Rank(lat1, lon1, cosLat1, lat2, lon2 float64) float64 {
	x, both := LonGap(lon1, lon2)/2, cosLat1*Cos(lat2)
	if h := square(Sin((lat2-lat1)/2)) + float64(both*square(Sin(x))); h <= 0.5 {
		return h
	}
	return FarRank(square(Sin((lat2+lat1)/2)) + float64(both*square(Cos(x))))
}

// FarRank ranks a point on the far half of the globe by its haversine from the
// antipode. There the plain haversine is too close to 1 to tell points apart.
// It is its own inverse.
func FarRank(h float64) float64 { return 1 / (4 * h) }

// Meters returns the distance that a rank stands for.
func Meters(rank float64) float64 {
	if rank > 0.5 {
		return math.Pi*Radius - float64(2*Radius*math.Asin(math.Sqrt(FarRank(rank))))
	}
	return 2 * Radius * math.Asin(math.Sqrt(rank))
}

// RankAt is the inverse of Meters, but for rounding. A negative distance ranks
// below every point.
func RankAt(meters float64) float64 {
	switch half := meters / (2 * Radius * Degree); {
	case half < 0:
		return -1
	case half <= 45:
		return square(Sin(half))
	case half < 90:
		return FarRank(square(Cos(half)))
	}
	return math.Inf(1)
}

// LonGap returns the angle between two longitudes, from 0 to 180. Measuring
// each from the antimeridian keeps the precision of a small gap across it.
func LonGap(a, b float64) float64 {
	if d := math.Abs(a - b); d <= 180 {
		return d
	}
	return (180 - math.Abs(a)) + (180 - math.Abs(b))
}

func square(x float64) float64 { return float64(x * x) }

// Sin returns the sine of an angle from -90 to 90 degrees, by its Taylor series.
// The small angles between near points need only the first four terms.
func Sin(degrees float64) float64 {
	x := degrees * Degree
	z := float64(x * x)
	z2 := float64(z * z)
	sum := (1 - float64(z*(1.0/6))) + float64(z2*(1.0/120-float64(z*(1.0/5040))))
	if z < 1e-3 {
		return x * sum
	}
	z4 := float64(z2 * z2)
	middle := (1.0/362880 - float64(z*(1.0/39916800))) +
		float64(z2*(1.0/6227020800-float64(z*(1.0/1307674368000))))
	tail := (1.0/355687428096000 - float64(z*(1.0/121645100408832000))) +
		float64(z2*(1.0/51090942171709440000))
	return x * (sum + float64(z4*(middle+float64(z4*tail))))
}

// Cos returns the cosine of an angle from -90 to 90 degrees.
func Cos(degrees float64) float64 { return Sin(90 - math.Abs(degrees)) }
