package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/trie"
)

// A searchBox answers queries from one list.
type searchBox struct {
	words   wordList
	matches func(query string, k int) []trie.Suggestion
}

// A wordList is a trie.Dict or a trie.Packed. It corrects a whole entry, and
// knows the keypad.
type wordList interface {
	Len() int
	Suggest(word string, k int) []trie.Suggestion
	T9(digits string, k int) []trie.Suggestion
}

// newSearchBox also puts the list in a Catalog, which finds an entry by its
// words, in any order.
func newSearchBox(words *trie.Dict) searchBox {
	var titles trie.Catalog[int]
	for title, count := range words.All() {
		id := titles.Len() // a shop would use its product's own
		titles.Set(id, title, count)
	}
	return searchBox{words, func(query string, k int) (found []trie.Suggestion) {
		for _, r := range titles.Search(query, k, nil) {
			found = append(found, trie.Suggestion{Word: r.Title, Weight: r.Weight, Edits: r.Edits})
		}
		return found
	}}
}

// answer returns a line for each kind of suggestion that there is for query.
func (b searchBox) answer(query string, maxEdits, k int) string {
	tooFar := func(s trie.Suggestion) bool { return s.Edits > maxEdits }
	found := slices.DeleteFunc(b.matches(query, k), tooFar)
	text := line("matches", found)
	switch {
	case strings.Trim(query, "0123456789") == "":
		text += line("keypad", b.words.T9(query, k))
	case len(found) == 0 || found[0].Edits > 0:
		text += line("did you mean", slices.DeleteFunc(b.words.Suggest(query, k), tooFar))
	}
	if text == "" {
		return "  nothing found\n"
	}
	return text
}

func line(kind string, found []trie.Suggestion) string {
	if len(found) == 0 {
		return ""
	}
	texts := make([]string, len(found))
	for i, f := range found {
		texts[i] = f.Word
	}
	return fmt.Sprintf("  %s: %s\n", kind, strings.Join(texts, ", "))
}
