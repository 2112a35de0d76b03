package bitmapbench

import (
	"bytes"
	"encoding/gob"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

const roaring64Name = "roaring64"

func fillOurs(ids []uint64) *bitmap.Bitmap {
	b := new(bitmap.Bitmap)
	for _, id := range ids {
		b.Add(id)
	}
	return b
}

func fillRoaring64(ids []uint64) *roaring64.Bitmap {
	b := roaring64.New()
	for _, id := range ids {
		b.Add(id)
	}
	return b
}

func fillMap(ids []uint64) map[uint64]bool {
	m := map[uint64]bool{}
	for _, id := range ids {
		m[id] = true
	}
	return m
}

// add fills a set one ID at a time, in random order.
func add(s *measure.Session) {
	race := func(name string, ids []uint64, forScale measure.Entrant) {
		s.Race("Add/"+name,
			measure.Build(measure.Ours, len(ids), func() *bitmap.Bitmap { return fillOurs(ids) }, (*bitmap.Bitmap).Count).WantAll(),
			measure.Build(roaring64Name, len(ids), func() *roaring64.Bitmap { return fillRoaring64(ids) }, (*roaring64.Bitmap).GetCardinality),
			forScale.ForScale())
	}
	for _, c := range []struct {
		name  string
		users int
	}{{"1M-of-5M", 5_000_000}, {"1M-of-500M", 500_000_000}} {
		ids := ascending(s.Size(1_000_000, 2000), uint64(s.Size(c.users, c.users/500)), 1)
		greatest, ids := ids[len(ids)-1], shuffled(ids)
		race(c.name, ids, measure.Build(flatName, len(ids), func() *bitset.BitSet { return fillFlat(ids, greatest) },
			func(b *bitset.BitSet) uint64 { return uint64(b.Count()) }))
	}

	// There are few of these, because the peer takes quadratic time to add them.
	const name, mapName = "50k-random-64-bit", "Go map"
	ids := input.Distinct(s.Size(50_000, 2000), 1, (*rand.Rand).Uint64)
	buildMap := func() map[uint64]bool { return fillMap(ids) }
	race(name, ids, measure.Build(mapName, len(ids), buildMap, func(m map[uint64]bool) uint64 { return uint64(len(m)) }))

	ours, ourSize := measure.Heap(len(ids), func() *bitmap.Bitmap { return fillOurs(ids) })
	peer, peerSize := measure.Heap(len(ids), func() *roaring64.Bitmap { return fillRoaring64(ids) })
	m, mapSize := measure.Heap(len(ids), buildMap)
	s.Figure("Memory/"+name, "bytes an ID", ourSize, measure.Others{roaring64Name: peerSize, mapName: mapSize})
	asked := queries(ids, math.MaxUint64, len(ids))
	s.Race("Contains/"+name,
		measure.Count(measure.Ours, asked, ours.Contains).NoAlloc(),
		measure.Count(roaring64Name, asked, peer.Contains),
		measure.Count(mapName, asked, func(id uint64) bool { return m[id] }).ForScale())
}

// counter races a Counter against a map of the peer's sets, which has no lock.
func counter(s *measure.Session) {
	const readers = 5
	posts := s.Size(100_000, 200)
	ids := shuffled(ascending(readers*posts, 500_000_000, 1))
	ours := func() *bitmap.Counter[int] {
		c := new(bitmap.Counter[int])
		for i, id := range ids {
			c.Add(i%posts, id)
		}
		return c
	}
	theirs := func() map[int]*roaring64.Bitmap {
		m := map[int]*roaring64.Bitmap{}
		for i, id := range ids {
			b := m[i%posts]
			if b == nil {
				b = roaring64.New()
				m[i%posts] = b
			}
			b.Add(id)
		}
		return m
	}
	keys := input.Indexes(posts)
	s.Race("Counter.Add/100k-posts-of-5",
		measure.Build(measure.Ours, len(ids), ours, func(c *bitmap.Counter[int]) uint64 { return measure.Each("", keys, c.Count).Answer() }).WantAll(),
		measure.Build(roaring64Name, len(ids), theirs, func(m map[int]*roaring64.Bitmap) uint64 {
			return measure.Each("", keys, func(post int) uint64 { return m[post].GetCardinality() }).Answer()
		}))
	_, ourSize := measure.Heap(posts, ours)
	_, theirSize := measure.Heap(posts, theirs)
	s.Figure("Memory/100k-posts-of-5", "bytes a post", ourSize, measure.Others{roaring64Name: theirSize})

	inMaps := maps.Collect(slices.All(input.Convert(keys, func(post int) map[uint64]bool {
		return fillMap(input.Make(readers, func(i int) uint64 { return ids[post+i*posts] }))
	})))
	var gobs bytes.Buffer
	saved := measure.Must(ours().MarshalBinary())
	measure.Must(0, gob.NewEncoder(&gobs).Encode(inMaps))
	s.Race("Counter.ReadFrom/100k-posts-of-5", measure.Loop(measure.Ours, posts, func() uint64 {
		var c bitmap.Counter[int]
		measure.Must(c.ReadFrom(bytes.NewReader(saved)))
		return uint64(c.Len())
	}).WantAll(), measure.Loop("gob of maps", posts, func() uint64 {
		var m map[int]map[uint64]bool
		measure.Must(0, gob.NewDecoder(bytes.NewReader(gobs.Bytes())).Decode(&m))
		return uint64(len(m))
	}).ForScale())
}

// growth keeps one ID in 500.
func growth(s *measure.Session) {
	among := func(name string, n int) measure.Entrant {
		ids := ascending(n, 500*uint64(n), 1)
		members := input.Convert(input.Even(s.Size(100_000, 100), n), func(i int) uint64 { return ids[i] })
		return measure.Count(name, members, bitmap.Of(ids...).Contains).WantAll()
	}
	n := s.Size(1_000_000, 1000)
	s.Growth("Contains", among("10M IDs", 10*n), among("1M IDs", n))
}
