// Package bitmapbench compares package bitmap with Roaring, sroar, two flat
// bitsets and a Go map, and measures what redisbitmap's two forms cost in
// Redis.
package bitmapbench

import (
	"math/rand/v2"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "bitmap", Groups: []measure.Group{
	{Name: "census", Run: func(s *measure.Session) { realSets(s, census) }},
	{Name: "uscensus", Run: func(s *measure.Session) { realSets(s, usCensus) }},
	{Name: "wikileaks", Run: func(s *measure.Session) { realSets(s, wikileaks) }},
	{Name: "dense", Run: func(s *measure.Session) { single(s, fewerDense(s), goals{add: 2, contains: 2, bytes: 0.7}) }},
	{Name: "gathered", Run: func(s *measure.Session) { single(s, gathered(s), goals{add: 2, contains: 2, bytes: 3.5}) }},
	{Name: "random", Run: func(s *measure.Session) { single(s, fewerRandom(s), goals{add: 20, bytes: 12}) }},
	{Name: "small", Run: func(s *measure.Session) { single(s, small(s), goals{bytes: 12}) }},
	{Name: "setops", Run: setOps},
	{Name: "whole", Run: wholeSets},
	{Name: "growth", Run: growth},
	{Name: "redis", Run: redisMemory},
}}

// A workload is n distinct IDs below users, or of any size if users is 0.
type workload struct {
	name     string
	n, users int
}

func dense(s *measure.Session) workload {
	return workload{"10M-of-50M", s.Size(10_000_000, 40_000), s.Size(50_000_000, 200_000)}
}

// fewerDense is for filling sets in random order, round after round.
func fewerDense(s *measure.Session) workload {
	return workload{"2M-of-10M", s.Size(2_000_000, 20_000), s.Size(10_000_000, 100_000)}
}

func gathered(s *measure.Session) workload {
	return workload{"1M-of-500M", s.Size(1_000_000, 4000), s.Size(500_000_000, 2_000_000)}
}

func random(s *measure.Session) workload {
	return workload{"200k-random-64-bit", s.Size(200_000, 2000), 0}
}

// fewerRandom is for filling roaring64 in random order, which takes quadratic time.
func fewerRandom(s *measure.Session) workload {
	return workload{"50k-random-64-bit", s.Size(50_000, 2000), 0}
}

func small(s *measure.Session) workload {
	return workload{"1k-of-500M", 1000, s.Size(500_000_000, 5_000_000)}
}

func (w workload) draw(r *rand.Rand) uint64 {
	if w.users == 0 {
		return r.Uint64()
	}
	return r.Uint64N(uint64(w.users))
}

// ids returns the workload's IDs in random order.
func (w workload) ids(seed uint64) []uint64 {
	r := rand.New(rand.NewPCG(seed, 1))
	ids := make([]uint64, 0, w.n)
	for seen := new(bitmap.Bitmap); len(ids) < w.n; {
		if id := w.draw(r); seen.Add(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// queries returns n IDs: half are members, and half are drawn afresh.
func (w workload) queries(r *rand.Rand, members []uint64, n int) []uint64 {
	ids := make([]uint64, n)
	for i := range ids {
		if ids[i] = w.draw(r); r.IntN(2) == 0 {
			ids[i] = members[r.IntN(len(members))]
		}
	}
	return ids
}

func buildOurs(ids []uint64) *bitmap.Bitmap {
	b := new(bitmap.Bitmap)
	for _, id := range ids {
		b.Add(id)
	}
	return b
}

func buildRoaring(ids []uint64) *roaring64.Bitmap {
	b := roaring64.New()
	for _, id := range ids {
		b.Add(id)
	}
	return b
}

func one(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

const (
	uncompressed   = "a bit for every possible ID"
	searchReason   = "Flat bitmaps and hash maps go straight to an ID, where a compressed, ordered set must search."
	checksumReason = "Roaring only copies its memory, and we also take a checksum of every byte."
)
