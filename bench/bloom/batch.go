package bloombench

import (
	"fmt"
	"slices"
	"strings"

	classic "github.com/bits-and-blooms/bloom/v3"
	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

const (
	batchSize = 1024
	pagesNote = "On Linux ours asks for huge pages, and the others do not."
	fillNote  = "The classic filter holds the keys that are timed, and a repeated pattern of bits stands for the rest."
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

// fillClassic makes the classic filter as full as n keys would, and adds the
// given keys. Adding all n would take most of the suite's time, so it repeats
// the bits of a filter that is a hundredth of the size and equally full.
func (c contenders) fillClassic(n int, keys [][]byte) {
	part := contenders{classic: classic.NewWithEstimates(uint(n/100), rate)}
	part.classicAdd(ids(0, (n-len(keys))/100))
	pattern := part.classic.BitSet().Words()
	for words := range slices.Chunk(c.classic.BitSet().Words(), len(pattern)) {
		copy(words, pattern)
	}
	c.classicAdd(keys)
}

// batches races filters that are far larger than the processor's cache.
func batches(s *measure.Session) {
	n, ops := s.Size(100_000_000, 20_000), s.Size(1_000_000, 2000)
	c := newContenders(s, n)
	answers, sums := make([]bool, batchSize), make([]uint64, batchSize)
	s.Logf("filling three filters with %d keys", n)
	inBatches(0, n, func(keys [][]byte) {
		addBatches(c.ours, answers, keys)
		c.parquetAddBulk(sums, keys)
	})
	present, absent := ids(0, ops), ids(uint64(n), ops)
	c.fillClassic(n, present)
	size := fmt.Sprintf("/n=%d", n)
	miss := missFloor(c.ours.Stats().Bits/8, ops)

	for _, q := range []struct {
		name, note string
		keys       [][]byte
	}{{"present", "", present}, {"absent", absentNote, absent}} {
		s.Race(measure.Race{
			Name: "ContainsBatch" + size + "/" + q.name, Note: strings.TrimSpace("The peers have no batch lookup. " + pagesNote + " " + fillNote + " " + q.note), Ops: ops, NoAlloc: true,
			Headline: q.name == "present",
			Ours:     measure.Entrant{Run: func() uint64 { return inChunks(c.ours.ContainsBatch, answers, q.keys) }},
			Others: []measure.Entrant{
				{Name: classicName, Target: 5, Differs: q.note != "", Run: func() uint64 { return c.classicContains(q.keys) }},
				{Name: parquetName, Target: 1.5, Differs: q.note != "", Run: func() uint64 { return c.parquetContains(q.keys) }},
				{Name: "sysalgo key by key", Role: measure.Self, Run: func() uint64 { return contains(c.ours, q.keys) }},
				miss,
			},
		})
	}

	// No filter's Add branches on what it finds, so adding a key again costs the same.
	s.Race(measure.Race{
		Name: "AddBatch" + size, Note: addNote + " " + pagesNote + " " + fillNote, Ops: ops, NoAlloc: true, Brief: true,
		Lost: "InsertBulk uses a cheaper hash, and does not report which keys were new.",
		Ours: measure.Entrant{Run: func() uint64 { return addBatches(c.ours, answers, present) }},
		Others: []measure.Entrant{
			{Name: classicName, Target: 5, Run: func() uint64 { return c.classicAdd(present) }},
			{Name: parquetName, Target: 1.5, Run: func() uint64 { return c.parquetAdd(present) }},
			{Name: parquetName + " InsertBulk", Run: func() uint64 { return c.parquetAddBulk(sums, present) }},
			{Name: "sysalgo key by key", Role: measure.Self, Run: func() uint64 { return add(c.ours, present) }},
			miss,
		},
	})
}
