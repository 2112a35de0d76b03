package trie_test

import (
	"bytes"
	"fmt"
	"log"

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

func ExampleDict() {
	cities := trie.NewDict(trie.Fold)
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

func ExampleDict_WriteTo() {
	cities := trie.NewDict(trie.Fold)
	cities.Set("São Paulo", 120)
	var file bytes.Buffer
	if _, err := cities.WriteTo(&file); err != nil {
		log.Fatal(err)
	}

	loaded := trie.NewDict(trie.Fold)
	if _, err := loaded.ReadFrom(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Complete("sao", 5))
	// Output: [{São Paulo 120 0}]
}

func ExampleCatalog() {
	var shop trie.Catalog[int]
	shop.Set(101, "Apple iPhone 15", 900)
	shop.Set(102, "iPhone case", 40)
	shop.Set(103, "Crème brûlée torch", 15)

	fmt.Println(shop.Complete("iphone", 0, 5)) // [{101 Apple iPhone 15 900 0} {102 iPhone case 40 0}]
	fmt.Println(shop.Complete("burlee", 1, 5)) // [{103 Crème brûlée torch 15 1}]
	// Output:
	// [{101 Apple iPhone 15 900 0} {102 iPhone case 40 0}]
	// [{103 Crème brûlée torch 15 1}]
}
