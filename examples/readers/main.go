// Readers counts the distinct readers of one popular post and of many small
// ones, from simulated visits. It prints the memory and the time that a Go
// map, a flat bitset and package bitmap take.
//
//	go run ./examples/readers -users 500000000
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"text/tabwriter"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/bitmap"
)

const (
	maxVisits    = 50_000_000
	maxPosts     = 1_000_000
	maxFlatBytes = 500e6
)

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "readers:", err)
		os.Exit(1)
	}
}

func run(args []string, _ io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("readers", flag.ContinueOnError)
	flags.SetOutput(stderr)
	users := flags.Uint64("users", 50_000_000, "reader IDs are below this")
	popular := flags.Int("popular", 10_000_000, "visits to the popular post")
	posts := flags.Int("posts", 50, "number of small posts")
	small := flags.Int("small", 1000, "visits to each small post")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: the visits are simulated, and -h lists the flags", flags.Arg(0))
	case *users == 0:
		return errors.New("-users 0 must be at least 1")
	case *popular < 1 || *popular > maxVisits:
		return fmt.Errorf("-popular %d is outside 1 to %d", *popular, maxVisits)
	case *posts < 1 || *posts > maxPosts:
		return fmt.Errorf("-posts %d is outside 1 to %d", *posts, maxPosts)
	case *small < 1 || *small > maxVisits / *posts:
		return fmt.Errorf("-small %d is outside 1 to %d, the most for %d posts", *small, maxVisits / *posts, *posts)
	}

	table := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "posts\tkept in\treaders\tmemory\ttime")
	for _, t := range []traffic{{"popular", 1, *popular, *users}, {"small", *posts, *small, *users}} {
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
