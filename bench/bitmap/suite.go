// Package bitmapbench races package bitmap against Roaring and sroar, and measures
// redisbitmap's two forms in Redis.
package bitmapbench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the races.
var Suite = measure.Suite{Name: "bitmap", Groups: []measure.Group{
	{Name: "census", Run: func(s *measure.Session) { realSets(s, "census1881_srt", 4_300_000, 3000, 50).race(s) }},
	{Name: "uscensus", Run: func(s *measure.Session) { realSets(s, "uscensus2000", 37_000_000, 200, 1).race(s) }},
	{Name: "wikileaks", Run: func(s *measure.Session) { realSets(s, "wikileaks-noquotes", 1_400_000, 2000, 12).race(s) }},
	{Name: "dense", Run: func(s *measure.Session) { randomSets(s, "1.5M-of-8M", 8, 1_500_000, 8_000_000).race(s) }},
	{Name: "sparse", Run: func(s *measure.Session) { randomSets(s, "1M-of-500M", 2, 1_000_000, 500_000_000).race(s) }},
	{Name: "add", Run: add},
	{Name: "counter", Run: counter},
	{Name: "growth", Run: growth},
	{Name: "redis", Run: redisMemory},
}}

const (
	roaringName = "roaring"
	sroarName   = "sroar"
	flatName    = "a flat bitset"
)
