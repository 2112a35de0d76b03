package trie_test

import (
	"bytes"
	"fmt"
	"log"
	"maps"

	"github.com/sysalgo/sysalgo/trie"
)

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

func ExampleDict_Suggest() {
	var words trie.Dict
	words.Set("address", 260)
	words.Set("acres", 300)

	fmt.Println(words.Correct("adres", 2, 1)) // [{acres 300 1}]
	fmt.Println(words.Suggest("adres", 1))    // [{address 260 2}]
	// Output:
	// [{acres 300 1}]
	// [{address 260 2}]
}

// A real program packs its list in a build step, and embeds the bytes.
func ExamplePacked() {
	counts := map[string]uint64{"São Paulo": 120, "Santiago": 60}
	data, err := trie.Pack(maps.All(counts), trie.PackConfig{Fold: true})
	if err != nil {
		log.Fatal(err)
	}

	cities, err := trie.OpenPacked(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cities.Complete("sao", 5)) // [{São Paulo 120 0}]
	// Output: [{São Paulo 120 0}]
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
