// Package shortenerbench races the shortener, on its bbolt store, against the same
// jobs written directly on bbolt, net/http and otter. No library does all that it does.
package shortenerbench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the races.
var Suite = measure.Suite{Name: "shortener", Groups: []measure.Group{
	{Name: "file", Run: file},
	{Name: "cache", Run: cache},
	{Name: "visits", Run: statistics},
}}
