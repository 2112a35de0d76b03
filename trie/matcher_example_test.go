package trie_test

import (
	"fmt"
	"log"
	"os"
	"strings"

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

// A chat filter sees through accents, width and emoji.
func ExampleMatcher_chat() {
	m, err := trie.NewMatcher([]string{"idiot", "🖕"}, trie.MatcherConfig{Fold: true, WholeWords: true, Unspaced: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range []string{"❤️idïot", "你是ＩＤＩＯＴ吗", "you🖕", "idiotic"} {
		fmt.Println(m.Replace(message, func(trie.Match) string { return "***" }))
	}
	// Output:
	// ❤️***
	// 你是***吗
	// you***
	// idiotic
}

func ExampleMatcher_Scan() {
	m, err := trie.NewMatcher([]string{"error", "panic"}, trie.MatcherConfig{IgnoreCase: true})
	if err != nil {
		log.Fatal(err)
	}
	for match, err := range m.Scan(strings.NewReader("ok\nERROR: disk full\npanic\n")) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("pattern", match.Pattern, "at byte", match.Start)
	}
	// Output:
	// pattern 0 at byte 3
	// pattern 1 at byte 20
}

func ExampleMatcher_Redact() {
	secrets, err := trie.NewMatcher([]string{"user:alice", "alice:hunter2"}, trie.MatcherConfig{})
	if err != nil {
		log.Fatal(err)
	}
	input := strings.NewReader("login user:alice:hunter2 ok\n")
	if err := secrets.Redact(os.Stdout, input, "***"); err != nil {
		log.Fatal(err)
	}
	// Output: login *** ok
}

func ExampleMatcher_RedactString() {
	secrets, err := trie.NewMatcher([]string{"hunter2", "s3cr3t"}, trie.MatcherConfig{IgnoreCase: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(secrets.RedactString("password=Hunter2&key=s3cr3t", "***"))
	// Output: password=***&key=***
}

func ExampleFold() {
	fmt.Println(trie.Fold("Straße, Łódź, ＴＯＫＹＯ"))
	// Output: strasse, lodz, tokyo
}
