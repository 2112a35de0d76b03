package bloombench

import (
	"encoding/binary"
	"fmt"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

// newKeys returns n keys of size bytes, side by side in memory.
func newKeys(n, size int) [][]byte {
	text := make([]byte, n*size)
	keys := make([][]byte, n)
	for i := range keys {
		keys[i] = text[i*size:][:size]
	}
	return keys
}

// number makes the keys count up from first, and returns them.
func number(keys [][]byte, first uint64) [][]byte {
	for i, key := range keys {
		binary.BigEndian.PutUint64(key[len(key)-8:], first+uint64(i))
	}
	return keys
}

// ids returns n keys of 16 bytes, the size of a UUID, that count up from first.
func ids(first uint64, n int) [][]byte { return number(newKeys(n, 16), first) }

// urls returns n similar keys whose lengths vary from about 35 to 60 bytes.
func urls(first uint64, n int) [][]byte {
	const section = "international-business"
	text := make([]byte, 0, 64*n)
	keys := make([][]byte, n)
	for i := range keys {
		id, start := first+uint64(i), len(text)
		text = fmt.Appendf(text, "https://www.example.com/%s/%d", section[:4+id*0x9e3779b97f4a7c15>>60], id)
		keys[i] = text[start:]
	}
	return keys
}

// inBatches calls do with the IDs from first to first+n-1, a batch at a time.
func inBatches(first uint64, n int, do func(keys [][]byte)) {
	keys := newKeys(min(n, batchSize), 16)
	for i := 0; i < n; i += len(keys) {
		do(number(keys[:min(len(keys), n-i)], first+uint64(i)))
	}
}

func newFilter(s *measure.Session, n int, p float64) *bloom.Filter {
	f, err := bloom.New(uint64(n), p)
	s.Check(err)
	return f
}

// filled returns a filter that holds the IDs from 0 to n-1.
func filled(s *measure.Session, n int, p float64) *bloom.Filter {
	f := newFilter(s, n, p)
	var answers []bool
	inBatches(0, n, func(keys [][]byte) { answers = f.AddBatch(answers[:0], keys) })
	return f
}

func one(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func count(answers []bool) (n uint64) {
	for _, a := range answers {
		n += one(a)
	}
	return n
}
