package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"text/tabwriter"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/bitmap"
)

const maxFlatBytes = 500e6

// compare prints the memory and the time that three ways of counting take.
func compare(stdout, stderr io.Writer, kinds ...traffic) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "posts\tkept in\treaders\tmemory\ttime")
	for _, t := range kinds {
		report := func(name string, build func(traffic) counts) {
			fmt.Fprintf(stderr, "counting %s posts in a %s\n", t.name, name)
			readers, bytes, took := measure(t, build)
			fmt.Fprintf(table, "%d %s\t%s\t%d\t%.2f MB\t%v\n", t.posts, t.name, name, readers, bytes/1e6, took.Round(10*time.Microsecond))
		}
		report("Go map", inMaps)
		if bytes := float64(t.posts) * float64(t.users) / 8; bytes > maxFlatBytes || t.users > math.MaxUint {
			fmt.Fprintf(table, "%d %s\tflat bitset\t-\t%.2f MB\ttoo large to try\n", t.posts, t.name, bytes/1e6)
		} else {
			report("flat bitset", inBitsets)
		}
		report("bitmap.Counter", inCounter)
	}
	return table.Flush()
}

// traffic is a number of posts, each with the same number of visits.
type traffic struct {
	name          string
	posts, visits int
	users         uint64
}

// all yields each visit's post and reader, the same every time.
func (t traffic) all(yield func(post int, reader uint64) bool) {
	r := rand.New(rand.NewPCG(1, 2))
	for range t.visits {
		for post := range t.posts {
			if !yield(post, r.Uint64N(t.users)) {
				return
			}
		}
	}
}

// counts gives the number of distinct readers of a post.
type counts func(post int) uint64

func inCounter(t traffic) counts {
	var readers bitmap.Counter[int]
	for post, reader := range t.all {
		readers.Add(post, reader)
	}
	return readers.Count
}

func inMaps(t traffic) counts {
	readers := make([]map[uint64]struct{}, t.posts)
	for post := range readers {
		readers[post] = make(map[uint64]struct{})
	}
	for post, reader := range t.all {
		readers[post][reader] = struct{}{}
	}
	return func(post int) uint64 { return uint64(len(readers[post])) }
}

func inBitsets(t traffic) counts {
	readers := make([]*bitset.BitSet, t.posts)
	for post := range readers {
		readers[post] = bitset.New(uint(t.users))
	}
	for post, reader := range t.all {
		readers[post].Set(uint(reader))
	}
	return func(post int) uint64 { return uint64(readers[post].Count()) }
}

// measure records the visits and counts each post once. It returns the sum of
// the counts, the memory that is then held, and the time taken.
func measure(t traffic, build func(traffic) counts) (readers uint64, bytes float64, took time.Duration) {
	before, start := liveHeap(), time.Now()
	count := build(t)
	for post := range t.posts {
		readers += count(post)
	}
	took = time.Since(start)
	bytes = max(liveHeap()-before, 0)
	runtime.KeepAlive(count)
	return readers, bytes, took
}

func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
