package bloombench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

const (
	batchSize = 1024
	pagesNote = "On Linux ours asks for huge pages, and the others do not."
)

// inChunks returns the number of true answers that call gives for keys.
func inChunks(call func(dst []bool, keys [][]byte) []bool, answers []bool, keys [][]byte) (n uint64) {
	for batch := range slices.Chunk(keys, batchSize) {
		n += count(call(answers[:0], batch))
	}
	return n
}

func addBatches(f *bloom.Filter, answers []bool, keys [][]byte) uint64 {
	for batch := range slices.Chunk(keys, batchSize) {
		f.AddBatch(answers[:0], batch)
	}
	return uint64(len(keys))
}

func (c contenders) parquetAddBulk(sums []uint64, keys [][]byte) uint64 {
	for batch := range slices.Chunk(keys, batchSize) {
		for i, key := range batch {
			sums[i] = xxhash.Sum64(key)
		}
		c.parquet.InsertBulk(sums[:len(batch)])
	}
	return uint64(len(keys))
}

// missFloor reads one word from each of ops random cache lines. No read waits
// for another, so the misses overlap as far as the processor allows.
func missFloor(bytes uint64, ops int) measure.Entrant {
	words := make([]uint64, bytes/8)
	for i := range words {
		words[i] = uint64(i)
	}
	var state uint64
	return measure.Entrant{Name: "one overlapped cache miss, on ordinary pages", Role: measure.Floor, Run: func() (digest uint64) {
		x := state
		for range ops {
			x = x*6364136223846793005 + 1442695040888963407
			digest += words[x>>32*uint64(len(words))>>32]
		}
		state = x
		return digest
	}}
}

// batches races filters that are far larger than the processor's cache.
func batches(s *measure.Session) {
	n, ops := s.Size(100_000_000, 20_000), s.Size(2_000_000, 2000)
	c := newContenders(s, n)
	answers, sums := make([]bool, batchSize), make([]uint64, batchSize)
	s.Logf("filling three filters with %d keys", n)
	inBatches(0, n, func(keys [][]byte) {
		addBatches(c.ours, answers, keys)
		c.classicAdd(keys)
		c.parquetAddBulk(sums, keys)
	})
	size := fmt.Sprintf("/n=%d", n)
	miss := missFloor(c.ours.Stats().Bits/8, ops)

	present, absent := ids(0, ops), ids(uint64(n), ops)
	for _, q := range []struct {
		name, note string
		keys       [][]byte
	}{{"present", "", present}, {"absent", absentNote, absent}} {
		s.Race(measure.Race{
			Name: "ContainsBatch" + size + "/" + q.name, Note: strings.TrimSpace("The peers have no batch lookup. " + pagesNote + " " + q.note), Ops: ops, NoAlloc: true,
			Headline: q.name == "present",
			Ours:     measure.Entrant{Run: func() uint64 { return inChunks(c.ours.ContainsBatch, answers, q.keys) }},
			Others: []measure.Entrant{
				{Name: classicName, Target: 5, Differs: q.note != "", Run: func() uint64 { return c.classicContains(q.keys) }},
				{Name: parquetName, Target: 1.5, Differs: q.note != "", Run: func() uint64 { return c.parquetContains(q.keys) }},
				{Name: "sysalgo key by key", Run: func() uint64 { return contains(c.ours, q.keys) }},
				miss,
			},
		})
	}

	// No filter's Add branches on what it finds, so adding a key again costs the same.
	s.Race(measure.Race{
		Name: "AddBatch" + size, Note: addNote + " " + pagesNote, Ops: ops, NoAlloc: true,
		Ours: measure.Entrant{Run: func() uint64 { return addBatches(c.ours, answers, present) }},
		Others: []measure.Entrant{
			{Name: classicName, Target: 5, Run: func() uint64 { return c.classicAdd(present) }},
			{Name: parquetName, Target: 1.5, Run: func() uint64 { return c.parquetAdd(present) }},
			{Name: parquetName + " InsertBulk", Run: func() uint64 { return c.parquetAddBulk(sums, present) }},
			{Name: "sysalgo key by key", Run: func() uint64 { return add(c.ours, present) }},
			miss,
		},
	})
}
