// Package bloombench compares package bloom with other Bloom filters, and its
// Redis adapter with the bare driver.
package bloombench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "bloom", Groups: []measure.Group{
	{Name: "keys", Run: keyByKey},
	{Name: "batches", Run: batches},
	{Name: "shared", Run: shared},
	{Name: "growing", Run: growing},
	{Name: "window", Run: window},
	{Name: "kinds", Run: kinds},
	{Name: "rates", Run: rates},
	{Name: "growth", Run: growth},
	{Name: "redis", Run: onRedis},
	{Name: "billion", Run: billion, Long: true},
}}
