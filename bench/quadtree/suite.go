// Package quadtreebench compares the quadtree package with paulmach/orb and
// tidwall/rtree, on points scattered about 2 km around places.
package quadtreebench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "quadtree", Groups: []measure.Group{
	{Name: "search", Run: search},
	{Name: "build", Run: build},
	{Name: "move", Run: move},
	{Name: "growth", Run: growth},
	{Name: "hostile", Run: hostile},
}}

const (
	orbName   = "paulmach/orb"
	rtreeName = "tidwall/rtree"
)
