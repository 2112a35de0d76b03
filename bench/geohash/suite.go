// Package geohashbench races package geohash against mmcloughlin/geohash, and its
// covers against those of golang/geo.
package geohashbench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the races.
var Suite = measure.Suite{Name: "geohash", Groups: []measure.Group{
	{Name: "hashes", Run: hashes},
	{Name: "covers", Run: covers},
}}
