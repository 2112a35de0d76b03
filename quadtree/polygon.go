package quadtree

import (
	"fmt"

	"github.com/sysalgo/sysalgo/internal/region"
)

// A Polygon is an area on the globe, which may have holes and separate pieces.
// An edge is straight in latitude and longitude, as in GeoJSON, and a point on an
// edge is inside. Answers are exact, so two polygons that share a border both
// hold the points on it, and leave no gap.
//
// Make one with [NewPolygon], or from GeoJSON with encoding/json. After that it
// never changes, and goroutines may share it. The zero Polygon is empty, and so is
// a nil one.
type Polygon struct {
	shape *region.Polygon
}

var emptyShape region.Polygon

// NewPolygon returns the area that is inside an odd number of the rings. So a
// ring within another is a hole, and a ring may cross itself. A ring has three or
// more points, runs either way round, and may repeat its first point at the end.
//
// Longitudes beyond ±180 wrap, so a ring from 170 to 190 crosses the antimeridian.
// One from 170 to -170 goes the long way round. Write a hole as its outline is
// written, at 185 and not -175: only a hole in the widest ring may be either.
// Published boundaries stray a little past the poles, so latitudes may reach ±90.01.
//
// It returns an error for a coordinate past that, for a longitude past ±1080, or
// for more than 8,388,608 points in all. It copies the n points and indexes them,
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
// globe is not. As with a [Box], a polygon that stops at longitude 180 does not
// hold a position at -180.
//
// It typically takes O(log n) time, and looks at no edge unless one is near. At
// worst, among many long edges that lie close together, it takes O(n).
func (p *Polygon) Contains(at LatLon) bool { return p.region().Contains(at) }

// Bounds returns the box around the rings, in constant time. Its longitudes are
// within ±180, so West > East if the rings run across the antimeridian.
func (p *Polygon) Bounds() Box { return Box(p.region().Bounds()) }
