package bloombench

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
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

// sites returns the public list of URLs, or generated ones of 30 to 45 bytes.
var sites = sync.OnceValue(func() []string {
	if path, ok := dataset.Path("urls/real.txt"); ok {
		if data, err := os.ReadFile(path); err == nil {
			return strings.Fields(string(data))
		}
	}
	const section = "international-business"
	made := make([]string, 1000)
	for i := range made {
		made[i] = "https://www.example.com/" + section[:6+uint64(i)*0x9e3779b97f4a7c15>>60]
	}
	return made
})

// urls returns n pages that a crawler might meet: URLs in no order, each with a
// number of its own that counts up from first.
func urls(first uint64, n int) [][]byte {
	rng, all := rand.New(rand.NewPCG(first, 1)), sites()
	text := make([]byte, 0, 80*n)
	keys := make([][]byte, n)
	for i := range keys {
		start := len(text)
		text = fmt.Appendf(text, "%s?p=%d", all[rng.IntN(len(all))], first+uint64(i))
		keys[i] = text[start:]
	}
	return keys
}

// shuffled returns a copy of the keys in another order, side by side in memory.
func shuffled(keys [][]byte) [][]byte {
	text, copies := make([]byte, 0, 80*len(keys)), make([][]byte, len(keys))
	for i, from := range rand.New(rand.NewPCG(1, 2)).Perm(len(keys)) {
		start := len(text)
		text = append(text, keys[from]...)
		copies[i] = text[start:]
	}
	return copies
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
