package bitmap_test

import (
	"bytes"
	"fmt"
	"log"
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

	lapsed := bitmap.AndNot(&monday, &tuesday)
	fmt.Println(slices.Collect(lapsed.All()))
	// Output:
	// 3 on Monday, of whom 1 came back
	// [7 1152921504606846976]
}

func ExampleAnd() {
	launch, recap, pricing := bitmap.Of(1, 2, 3, 4), bitmap.Of(2, 3, 4, 5), bitmap.Of(3, 9)
	audience := bitmap.AndNot(bitmap.And(launch, recap), pricing)
	fmt.Println(slices.Collect(audience.All()), "of", bitmap.OrCount(launch, recap, pricing))
	// Output: [2 4] of 6
}

func ExampleBitmap_AddRange() {
	var active bitmap.Bitmap
	if err := active.AddRange(1, 50_000_000); err != nil {
		log.Fatal(err)
	}
	active.RemoveRange(1000, 1999)
	median, _ := active.Select(active.Count() / 2)
	fmt.Println(active.Count(), median)
	// Output: 49999000 25000501
}

func ExampleBitmap_Backward() {
	for id := range bitmap.Of(10, 20, 30, 40).Backward(30) {
		fmt.Println(id)
	}
	// Output:
	// 30
	// 20
	// 10
}

func ExampleFromRoaring() {
	data, err := bitmap.Of(1, 4_000_000_000).AppendRoaring(nil)
	if err != nil {
		log.Fatal(err)
	}
	b, err := bitmap.FromRoaring(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(data), "bytes hold", slices.Collect(b.All()))
	// Output: 28 bytes hold [1 4000000000]
}

func ExampleViewRoaring() {
	data, err := bitmap.Of(3, 14, 15, 92).AppendRoaring(nil) // or a part of a mapped file
	if err != nil {
		log.Fatal(err)
	}
	docs, err := bitmap.ViewRoaring(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(docs.Contains(14), docs.AndCount(bitmap.Of(15, 92, 653)))
	// Output: true 2
}

// Two cursors find the IDs that their sets share, and build no third set.
func ExampleCursor() {
	red, shoes := bitmap.Of(1, 5, 70, 900).Cursor(), bitmap.Of(5, 6, 7, 900).Cursor()
	a, okA := red.Next()
	b, okB := shoes.Next()
	for okA && okB {
		switch {
		case a < b:
			a, okA = red.SkipTo(b)
		case b < a:
			b, okB = shoes.SkipTo(a)
		default:
			fmt.Println(a)
			a, okA = red.Next()
		}
	}
	// Output:
	// 5
	// 900
}

func ExampleCounter_AppendFrom() {
	var readers bitmap.Counter[string]
	readers.Merge("launch", bitmap.Of(3, 14, 15, 92, 653))

	page := readers.AppendFrom(nil, "launch", 0, 3)
	next := readers.AppendFrom(nil, "launch", page[len(page)-1]+1, 3)
	fmt.Println(page, next)
	// Output: [3 14 15] [92 653]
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

// One server saves its counts, and another adds them to its own.
func ExampleCounter_Merge() {
	var east, west bitmap.Counter[string]
	east.Add("launch", 1001)
	east.Add("launch", 1002)
	west.Add("launch", 1002)
	west.Add("launch", 1003)

	var file bytes.Buffer
	if _, err := east.WriteTo(&file); err != nil {
		log.Fatal(err)
	}

	var saved bitmap.Counter[string]
	if _, err := saved.ReadFrom(&file); err != nil {
		log.Fatal(err)
	}
	for post, ids := range saved.All() {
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
