package bloombench

import (
	"fmt"
	"strings"

	classic "github.com/bits-and-blooms/bloom/v3"
	parquet "github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

const (
	rate        = 0.01
	parquetRoom = 1.04 // its blocks are half the size of ours, so it needs more bits; a figure checks this
	classicName = "bits-and-blooms/bloom"
	parquetName = "parquet-go"

	hashNote   = "parquet-go is given the memory that it needs for the same error rate as ours."
	hashReason = "parquet-go hashes with xxHash, which is cheaper on short keys than the MurmurHash3 that saved filters depend on."
	addNote    = "Ours also reports whether the key was new. " + hashNote
	absentNote = "Each filter has its own false positives, so the answers differ."
)

// contenders are the three filters, made for the same number of keys.
type contenders struct {
	ours    *bloom.Filter
	classic *classic.BloomFilter
	parquet parquet.SplitBlockFilter
}

func newContenders(s *measure.Session, n int) contenders {
	ours := newFilter(s, n, rate)
	return contenders{ours, classic.NewWithEstimates(uint(n), rate), make(parquet.SplitBlockFilter, uint64(parquetRoom*float64(ours.Stats().Bits))/8/parquet.BlockSize)}
}

func (c contenders) classicAdd(keys [][]byte) uint64 {
	for _, key := range keys {
		c.classic.Add(key)
	}
	return uint64(len(keys))
}

func (c contenders) classicContains(keys [][]byte) (found uint64) {
	for _, key := range keys {
		found += one(c.classic.Test(key))
	}
	return found
}

func (c contenders) parquetAdd(keys [][]byte) uint64 {
	for _, key := range keys {
		c.parquet.Insert(xxhash.Sum64(key))
	}
	return uint64(len(keys))
}

func (c contenders) parquetContains(keys [][]byte) (found uint64) {
	for _, key := range keys {
		found += one(c.parquet.Check(xxhash.Sum64(key)))
	}
	return found
}

func add(f *bloom.Filter, keys [][]byte) uint64 {
	for _, key := range keys {
		f.Add(key)
	}
	return uint64(len(keys))
}

func contains(f *bloom.Filter, keys [][]byte) (found uint64) {
	for _, key := range keys {
		found += one(f.Contains(key))
	}
	return found
}

func hashFloor(keys [][]byte) measure.Entrant {
	return measure.Entrant{Name: "one hash", Role: measure.Floor, Run: func() (digest uint64) {
		for _, key := range keys {
			h1, h2 := murmur.Sum(key)
			digest += h1 ^ h2
		}
		return digest
	}}
}

// keyByKey races single calls on a filter that fits in the processor's cache.
func keyByKey(s *measure.Session) {
	n := s.Size(1_000_000, 2000)
	for _, kind := range []struct {
		name string
		keys func(first uint64, n int) [][]byte
	}{{"16B", ids}, {"URL", urls}} {
		present, absent := kind.keys(0, n), kind.keys(uint64(n), n)
		c := newContenders(s, n)
		size := fmt.Sprintf("/n=%d/key=%s", n, kind.name)
		s.Race(measure.Race{
			Name: "Add" + size, Note: addNote, Ops: n, NoAlloc: true, Brief: kind.name == "URL", Lost: hashReason,
			Ours: measure.Entrant{Reset: c.ours.Clear, Run: func() uint64 { return add(c.ours, present) }},
			Others: []measure.Entrant{
				{Name: classicName, Target: 2.5, Reset: func() { c.classic.ClearAll() }, Run: func() uint64 { return c.classicAdd(present) }},
				{Name: parquetName, Reset: c.parquet.Reset, Run: func() uint64 { return c.parquetAdd(present) }},
				hashFloor(present),
			},
		})
		// The race above may have been filtered out, so it cannot be what fills them.
		add(c.ours, present)
		c.classicAdd(present)
		c.parquetAdd(present)
		s.Figure(measure.Figure{
			Name: "FalsePositives" + size, Unit: perMillion, Ours: 1e6 * float64(contains(c.ours, absent)) / float64(n),
			Others: []measure.Value{{Name: parquetName, Value: 1e6 * float64(c.parquetContains(absent)) / float64(n)}},
		})
		for _, q := range []struct {
			name, note string
			keys       [][]byte
		}{{"present", "", present}, {"absent", absentNote, absent}} {
			s.Race(measure.Race{
				Name: "Contains" + size + "/" + q.name, Note: strings.TrimSpace(hashNote + " " + q.note), Ops: n, NoAlloc: true,
				Headline: q.name == "present", Lost: hashReason,
				Ours: measure.Entrant{Run: func() uint64 { return contains(c.ours, q.keys) }},
				Others: []measure.Entrant{
					{Name: classicName, Target: 2.5, Differs: q.note != "", Run: func() uint64 { return c.classicContains(q.keys) }},
					{Name: parquetName, Target: 1, Differs: q.note != "", Run: func() uint64 { return c.parquetContains(q.keys) }},
					hashFloor(q.keys),
				},
			})
		}
	}
}
