package main

import (
	"fmt"
	"strings"

	"github.com/sysalgo/sysalgo/trie"
)

// A searchBox holds one list in two ways.
type searchBox struct {
	titles trie.Catalog[int] // finds an entry by its words, in any order
	words  *trie.Dict        // corrects a whole entry, and knows the keypad
}

func newSearchBox(words *trie.Dict) *searchBox {
	box := &searchBox{words: words}
	for title, count := range words.All() {
		id := box.titles.Len() // a shop would use its product's own
		box.titles.Set(id, title, count)
	}
	return box
}

// answer returns a line for each kind of suggestion that there is for query.
func (b *searchBox) answer(query string, k int) string {
	found := b.titles.Search(query, k, nil)
	text := line("matches", found, titleOf)
	switch {
	case strings.Trim(query, "0123456789") == "":
		text += line("keypad", b.words.T9(query, k), wordOf)
	case len(found) == 0 || found[0].Edits > 0:
		text += line("did you mean", b.words.Suggest(query, k), wordOf)
	}
	if text == "" {
		return "  nothing found\n"
	}
	return text
}

func titleOf(r trie.Result[int]) string { return r.Title }

func wordOf(s trie.Suggestion) string { return s.Word }

func line[T any](kind string, found []T, text func(T) string) string {
	if len(found) == 0 {
		return ""
	}
	texts := make([]string, len(found))
	for i, f := range found {
		texts[i] = text(f)
	}
	return fmt.Sprintf("  %s: %s\n", kind, strings.Join(texts, ", "))
}
