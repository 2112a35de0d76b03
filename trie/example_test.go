package trie_test

import (
	"fmt"
	"strings"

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

func ExampleDict() {
	cities := trie.NewDict(strings.ToLower)
	cities.Set("New York", 80)
	cities.Set("Newcastle", 30)
	cities.Set("York", 20)

	fmt.Println(cities.Complete("new", 5))           // [{New York 80 0} {Newcastle 30 0}]
	fmt.Println(cities.CompleteFuzzy("nwe y", 1, 5)) // [{New York 80 1}]
	fmt.Println(cities.Correct("yrok", 2, 5))        // [{York 20 1}]
	fmt.Println(cities.T9("9675", 5))                // [{York 20 0}]
	// Output:
	// [{New York 80 0} {Newcastle 30 0}]
	// [{New York 80 1}]
	// [{York 20 1}]
	// [{York 20 0}]
}

// A search box learns from what people pick.
func ExampleDict_Add() {
	var d trie.Dict
	for _, picked := range []string{"tea", "tennis", "tennis"} {
		d.Add(picked, 1)
	}
	fmt.Println(d.Complete("te", 1)[0].Word)
	// Output: tennis
}
