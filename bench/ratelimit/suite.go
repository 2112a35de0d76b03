// Package ratelimitbench races package ratelimit against other limiters. An answer
// is the number of requests that were admitted.
package ratelimitbench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the races.
var Suite = measure.Suite{Name: "ratelimit", Groups: []measure.Group{
	{Name: "allow", Run: allow},
	{Name: "reserve", Run: reserve},
	{Name: "leaky", Run: leaky},
	{Name: "keyed", Run: keyed},
	{Name: "middleware", Run: middleware},
}}
