package docs_test

import (
	"fmt"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/trie"
)

// The README opens with this.
func Example() {
	readers := bitmap.Of(7, 42, 1e12) // who has read a post
	fmt.Println(bitmap.AndCount(readers, bitmap.Of(42, 99)))

	var shop trie.Catalog[int] // a search box
	shop.Set(1, "Apple iPhone 15", 900)
	fmt.Println(shop.Search("15 iphnoe", 10, nil)[0].Title)

	seen, _ := bloom.NewGrowing(1000, 1e-6) // a crawler's memory, of any size
	fmt.Println(seen.AddString("/about"), seen.AddString("/about"))
	// Output:
	// 1
	// Apple iPhone 15
	// true false
}
