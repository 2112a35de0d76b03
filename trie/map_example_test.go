package trie_test

import (
	"fmt"

	"github.com/sysalgo/sysalgo/trie"
)

func ExampleMap() {
	var sizes trie.Map[int]
	sizes.Set("photos/2024/sea.jpg", 310)
	sizes.Set("notes/list.txt", 2)
	sizes.Set("photos/2023/snow.jpg", 280)

	for name, size := range sizes.Prefix("photos/") {
		fmt.Println(name, size)
	}
	fmt.Println(sizes.CountPrefix("photos/"), "of", sizes.Len())
	// Output:
	// photos/2023/snow.jpg 280
	// photos/2024/sea.jpg 310
	// 2 of 3
}

func ExampleMap_LongestPrefix() {
	var areas trie.Map[string]
	areas.Set("+44", "United Kingdom")
	areas.Set("+4420", "London")

	code, area, _ := areas.LongestPrefix("+442079460000")
	fmt.Println(code, area)
	// Output: +4420 London
}

// Each page starts from the key that did not fit on the page before.
func ExampleMap_From() {
	var m trie.Map[int]
	for i, key := range []string{"ant", "bee", "cat", "dog", "eel"} {
		m.Set(key, i)
	}
	page := func(from string) (keys []string, next string) {
		for key := range m.From(from) {
			if len(keys) == 2 {
				return keys, key
			}
			keys = append(keys, key)
		}
		return keys, ""
	}
	fmt.Println(page("b"))
	fmt.Println(page("dog"))
	// Output:
	// [bee cat] dog
	// [dog eel]
}

// A snapshot stays as it was, so another goroutine could read it with no lock.
func ExampleMap_Snapshot() {
	var stock trie.Map[int]
	stock.Set("tea", 3)
	report := stock.Snapshot()
	stock.Set("tea", 2)

	then, _ := report.Get("tea")
	now, _ := stock.Get("tea")
	fmt.Println(then, now)
	// Output: 3 2
}

// A router runs the handler of every prefix of a path, outermost first.
func ExampleMap_Prefixes() {
	var routes trie.Map[string]
	routes.Set("/", "log")
	routes.Set("/admin/", "check the login")
	routes.Set("/shop/", "load the basket")

	for prefix, step := range routes.Prefixes("/admin/users") {
		fmt.Println(prefix, step)
	}
	// Output:
	// / log
	// /admin/ check the login
}

// Two cursors find the keys that are in both maps.
func ExampleCursor() {
	var prices, stock trie.Map[int]
	prices.Set("apple", 30)
	prices.Set("pear", 45)
	stock.Set("fig", 8)
	stock.Set("pear", 12)

	p, s := prices.Cursor(""), stock.Cursor("")
	item, count, ok := s.Next()
	for name, price, more := p.Next(); more; name, price, more = p.Next() {
		for ok && item < name {
			item, count, ok = s.Next()
		}
		if ok && item == name {
			fmt.Println(name, price*count)
		}
	}
	// Output: pear 540
}
