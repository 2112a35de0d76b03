// Package quadtreebench compares the quadtree package with paulmach/orb and
// tidwall/rtree, on points scattered about 2 km around places, and its polygons
// with tidwall/geojson and golang/geo.
package quadtreebench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "quadtree", Groups: []measure.Group{
	{Name: "search", Run: search},
	{Name: "build", Run: build},
	{Name: "move", Run: move},
	{Name: "contains", Run: polygons},
	{Name: "inpolygon", Run: inPolygon},
	{Name: "zones", Run: realZones},
	{Name: "manyzones", Run: manyZones},
	{Name: "finezones", Run: detailedZones},
	{Name: "growth", Run: growth},
	{Name: "hostile", Run: hostile},
}}

const (
	orbName     = "paulmach/orb"
	rtreeName   = "tidwall/rtree"
	geojsonName = "tidwall/geojson"
	s2Name      = "golang/geo"
)
