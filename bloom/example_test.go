package bloom_test

import (
	"bytes"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/bloom"
)

// A crawler skips the pages that it has seen.
func ExampleFilter() {
	seen, err := bloom.New(1_000_000, 0.001) // a million keys; wrong once in a thousand
	if err != nil {
		log.Fatal(err)
	}
	for _, url := range []string{"/", "/about", "/"} {
		if seen.AddString(url) {
			fmt.Println("fetch", url)
		}
	}
	fmt.Println(seen.ContainsString("/about"), seen.ContainsString("/contact"))
	// Output:
	// fetch /
	// fetch /about
	// true false
}

func ExampleFilter_AddBatch() {
	seen, err := bloom.New(1000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	var isNew []bool // reused for each batch
	for _, batch := range []string{"ant bee ant", "bee cat"} {
		isNew = seen.AddBatch(isNew[:0], bytes.Fields([]byte(batch)))
		fmt.Println(isNew)
	}
	// Output:
	// [true true false]
	// [false true]
}

func ExampleFilter_Stats() {
	f, err := bloom.New(1000, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	for i := range 2000 {
		f.AddString(fmt.Sprint(i))
	}
	if s := f.Stats(); s.Full {
		fmt.Printf("overfull: about %d keys, wrong %.0f%% of the time\n", s.EstimatedKeys, 100*s.ErrorRate)
	}
	// Output: overfull: about 2015 keys, wrong 12% of the time
}

func ExampleRead() {
	f, err := bloom.New(1000, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	f.AddString("kept")

	var file bytes.Buffer
	if _, err := f.WriteTo(&file); err != nil {
		log.Fatal(err)
	}
	loaded, err := bloom.Read(&file, 1<<20) // refuse more than 1 MiB
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.ContainsString("kept"))
	// Output: true
}

// Eight workers get the same event, and one of them handles it.
func ExampleSyncFilter() {
	seen, err := bloom.NewSync(1_000_000, 1e-6)
	if err != nil {
		log.Fatal(err)
	}
	var handled atomic.Int32
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			if seen.AddString("order 1042 paid") {
				handled.Add(1)
			}
		})
	}
	workers.Wait()
	fmt.Println(handled.Load())
	// Output: 1
}

func ExampleGrowing() {
	seen, err := bloom.NewGrowing(1000, 1e-6) // a thousand keys is only a first guess
	if err != nil {
		log.Fatal(err)
	}
	fetched := 0
	for page := range 50_000 {
		if seen.AddString(fmt.Sprint("/page/", page%20_000)) {
			fetched++
		}
	}
	fmt.Println(fetched, seen.Stats().ErrorRate < 1e-6)
	// Output: 20000 true
}

// A cache skips the disk for pages that it does not hold, and evicts pages too.
func ExampleDeletable() {
	cached, err := bloom.NewDeletable(100_000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	for _, page := range []string{"/", "/about"} {
		if err := cached.AddString(page); err != nil {
			log.Fatal(err) // it holds 100,000 pages already
		}
	}
	cached.RemoveString("/about")
	fmt.Println(cached.ContainsString("/"), cached.ContainsString("/about"), cached.Len())
	// Output: true false 1
}

func ExampleWindow() {
	recent, err := bloom.NewWindow(100_000, 1e-6, time.Hour) // about 100,000 events an hour
	if err != nil {
		log.Fatal(err)
	}
	for _, event := range []string{"paid:17", "paid:18", "paid:17"} {
		if recent.AddString(event) {
			fmt.Println("deliver", event)
		}
	}
	// Output:
	// deliver paid:17
	// deliver paid:18
}
