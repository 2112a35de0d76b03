package quadtree

import (
	"fmt"
	"slices"

	"github.com/sysalgo/sysalgo/internal/region"
)

// A Polygon is an area on the globe, which may have holes and separate parts.
// An edge is straight in latitude and longitude, as in GeoJSON, and a point on an
// edge is inside. Answers are exact, so two polygons that share a border both
// hold the points on it, and leave no gap.
//
// Longitudes that differ by 360 are the same meridian, and each ring is wrapped
// round the globe by itself. So a ring from 170 to 190 crosses the antimeridian, a
// hole in it may be written at 185 or at -175, and a ring that ends at 180 holds
// points at -180. A ring from 170 to -170 goes the long way round, through 0.
//
// Make a Polygon with [NewPolygon] or [ReadGeoJSON], or decode one with
// encoding/json or gob. After that it never changes, and goroutines may share it.
// The zero Polygon is empty, and so is a nil one.
type Polygon struct {
	shape *region.Polygon
}

var emptyShape region.Polygon

// NewPolygon returns the area that is inside an odd number of the rings. So a
// ring within another is a hole, and a ring may cross itself. A ring has three or
// more points, runs either way round, and may repeat its first point at the end.
//
// Latitudes may reach ±90.01, because published boundaries stray a little past the
// poles. It returns an error for a latitude past that, for a longitude past ±1080,
// or for more than 8,388,608 points in all. It copies the n points and indexes them,
// in O(n log n) time and O(n) memory.
func NewPolygon(rings ...[]LatLon) (*Polygon, error) {
	shape, err := region.NewPolygon(rings)
	if err != nil {
		return nil, fmt.Errorf("quadtree: %w", err)
	}
	return &Polygon{shape}, nil
}

func (p *Polygon) region() *region.Polygon {
	if p == nil || p.shape == nil {
		return &emptyShape
	}
	return p.shape
}

// Contains reports whether a position is in p or on its edge. One that is off the
// globe is not.
//
// It typically takes O(log n) time, and looks at no edge unless one is near. At
// worst, among many long edges that lie close together, it takes O(n).
func (p *Polygon) Contains(at LatLon) bool { return p.region().Contains(at) }

// Bounds returns the smallest box around the rings, in constant time. Its longitudes
// are within ±180, so West > East if it runs across the antimeridian. A box that only
// touches the antimeridian has a West of -180 or an East of 180. A [Box] treats those
// as different longitudes and p does not, so use [Globe.InPolygon] to search for the
// points in p.
func (p *Polygon) Bounds() Box {
	b := Box(p.region().Bounds())
	if b.West == 180 {
		b.West = -180
	} else if b.East == -180 {
		b.East = 180
	}
	return b
}

// Parts returns a copy of the rings of each part, as they were given, except that
// each ends with its first point. A part is the area that [NewPolygon] makes of its
// rings, and p is the union of its parts. geohash.CoverMultiPolygon takes them.
func (p *Polygon) Parts() [][][]LatLon {
	parts := p.region().Parts()
	for _, rings := range parts {
		for i, ring := range rings {
			rings[i] = slices.Clone(ring)
		}
	}
	return parts
}
