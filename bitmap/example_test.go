package bitmap_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/sysalgo/sysalgo/bitmap"
)

func ExampleBitmap() {
	var monday, tuesday bitmap.Bitmap
	for _, user := range []uint64{7, 42, 7, 1 << 60} {
		monday.Add(user)
	}
	tuesday.Add(42)
	tuesday.Add(99)
	fmt.Println(monday.Count(), "on Monday, of whom", monday.AndCount(&tuesday), "came back")

	lapsed := monday.Clone()
	lapsed.AndNot(&tuesday)
	fmt.Println(slices.Collect(lapsed.All()))
	// Output:
	// 3 on Monday, of whom 1 came back
	// [7 1152921504606846976]
}

func ExampleCounter() {
	var readers bitmap.Counter[string]
	readers.Add("launch", 1001)
	readers.Add("launch", 1002)
	readers.Add("launch", 1001) // a second visit
	readers.Add("recap", 1002)
	readers.Add("recap", 1003)
	fmt.Println(readers.Count("launch"), readers.UnionCount("launch", "recap"))
	// Output: 2 3
}

// One server saves its counts, and another adds them to its own. Restoring is
// the same, into an empty Counter.
func ExampleCounter_Merge() {
	var east, west bitmap.Counter[string]
	east.Add("launch", 1001)
	east.Add("launch", 1002)
	west.Add("launch", 1002)
	west.Add("launch", 1003)

	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(maps.Collect(east.All())); err != nil {
		log.Fatal(err)
	}

	var saved map[string]*bitmap.Bitmap
	if err := gob.NewDecoder(&file).Decode(&saved); err != nil {
		log.Fatal(err)
	}
	for post, ids := range saved {
		west.Merge(post, ids)
	}
	fmt.Println(west.Count("launch"))
	// Output: 3
}

func ExampleFromRedis() {
	b := bitmap.FromRedis([]byte("foobar"))
	fmt.Println(b.Count(), b.CountRange(8, 15)) // BITCOUNT key, and BITCOUNT key 1 1

	b.Add(7) // SETBIT key 7 1
	s, err := b.AppendRedis(nil, 1<<20)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", s)
	// Output:
	// 26 6
	// goobar
}

func ExampleRead() {
	var readers bitmap.Bitmap
	readers.Add(1001)

	var file bytes.Buffer
	if _, err := readers.WriteTo(&file); err != nil {
		log.Fatal(err)
	}
	loaded, err := bitmap.Read(&file, 100<<20)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Contains(1001))
	// Output: true
}
