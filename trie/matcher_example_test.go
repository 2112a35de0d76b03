package trie_test

import (
	"fmt"
	"log"

	"github.com/sysalgo/sysalgo/trie"
)

func ExampleMatcher() {
	places := []string{"York", "New York", "Zürich"}
	m, err := trie.NewMatcher(places, trie.MatcherConfig{IgnoreCase: true, WholeWords: true})
	if err != nil {
		log.Fatal(err)
	}
	text := "From new york to ZÜRICH, by way of Yorkshire."
	for match := range m.All(text) {
		fmt.Printf("%s at byte %d\n", places[match.Pattern], match.Start)
	}
	fmt.Println(m.Replace(text, func(match trie.Match) string {
		return "[" + places[match.Pattern] + "]"
	}))
	// Output:
	// New York at byte 5
	// Zürich at byte 17
	// From [New York] to [Zürich], by way of Yorkshire.
}

func ExampleMatcher_Overlapping() {
	m, err := trie.NewMatcher([]string{"art", "cart", "car", "ton"}, trie.MatcherConfig{})
	if err != nil {
		log.Fatal(err)
	}
	const text = "carton"
	for match := range m.Overlapping(text) {
		fmt.Println(match.Start, text[match.Start:match.End])
	}
	// Output:
	// 0 cart
	// 0 car
	// 1 art
	// 3 ton
}

func ExampleFold() {
	fmt.Println(trie.Fold("Straße, Łódź, ＴＯＫＹＯ"))
	// Output: strasse, lodz, tokyo
}
