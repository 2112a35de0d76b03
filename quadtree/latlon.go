package quadtree

import "github.com/sysalgo/sysalgo/internal/sphere"

// A LatLon is a position on the Earth, in degrees: latitude from -90 to 90 and
// longitude from -180 to 180. It is the same type as geohash.LatLon.
type LatLon = struct{ Lat, Lon float64 }

// A Box is the positions between two parallels and two meridians, in degrees,
// edges included. It runs east from West, so West > East crosses the
// antimeridian. Longitudes beyond ±180 wrap, as those of a panned map do, and a
// box 360 or more degrees wide goes all the way round. It is empty if South
// exceeds North, or if any edge is NaN.
//
// Positions are compared as they were given: a box that stops at longitude 180
// does not hold a position at -180.
type Box struct{ South, West, North, East float64 }

// world is the bounds of every Globe.
var world = Rect{Point{-180, -90}, Point{180, 90}}

func toPoint(p LatLon) Point { return Point{p.Lon, p.Lat} }

func toLatLon(p Point) LatLon { return LatLon{p.Y, p.X} }

func checkLatLon(p LatLon) (Point, error) { return toPoint(p), sphere.Check(p.Lat, p.Lon) }

// rects returns b as two rectangles that do not overlap. Either may be empty.
func (b Box) rects() [2]Rect {
	span := func(from, to float64) Rect { return Rect{Point{from, b.South}, Point{to, b.North}} }
	none := span(1, 0)
	if b.East-b.West >= 360 {
		return [2]Rect{span(-180, 180), none}
	}
	from, to := sphere.Wrap(b.West), sphere.Wrap(b.East)
	if from > to {
		return [2]Rect{span(from, 180), span(-180, to)}
	}
	return [2]Rect{span(from, to), none}
}
