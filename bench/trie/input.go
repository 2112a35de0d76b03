package triebench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/trie"
)

// A keySet is distinct keys in random order, each in an allocation of its own.
type keySet struct {
	name, source string
	keys         []string
	wide, narrow int     // the lengths of prefixes that have many keys, and few
	maxBytes     float64 // the target for memory, if there is one
	main         bool    // whether it has the headline, every race and the slowest contender
}

func (k keySet) row(work string) string {
	return fmt.Sprintf("%s/%s=%d", work, k.name, len(k.keys))
}

func wordKeys(s *measure.Session) keySet {
	set := keySet{name: "words", source: "The words are Debian's wamerican-insane, shuffled.", wide: 3, narrow: 7, maxBytes: 65, main: true}
	var words []string
	if data, err := os.ReadFile("/usr/share/dict/american-english-insane"); err == nil {
		words = strings.Fields(string(data))
	} else {
		set.source = "The words are generated, because Debian's wamerican-insane is not installed."
		words = distinct(s.Size(660_000, 3000), madeUpWord)
	}
	set.keys = sample(words, s.Size(len(words), 3000), 1)
	for i, key := range set.keys {
		set.keys[i] = strings.Clone(key)
	}
	return set
}

func urlKeys(s *measure.Session) keySet {
	return keySet{
		name: "urls", source: "The URLs are generated, and share long prefixes.",
		keys: distinct(s.Size(1_000_000, 3000), madeUpURL), wide: 43, narrow: 56,
	}
}

func distinct(n int, generate func(*rand.Rand) string) []string {
	r := rand.New(rand.NewPCG(1, 1))
	seen := make(map[string]bool, n)
	keys := make([]string, 0, n)
	for len(keys) < n {
		if key := generate(r); !seen[key] {
			seen[key] = true
			keys = append(keys, key)
		}
	}
	return keys
}

// madeUpWord alternates consonants and vowels, and favours the common ones.
func madeUpWord(r *rand.Rand) string {
	word := make([]byte, 3+r.IntN(6)+r.IntN(6))
	start := r.IntN(2)
	for i := range word {
		letters := [...]string{"tnsrhldcmfpgwbvkxjqz", "eaoiuy"}[(start+i)%2]
		word[i] = letters[min(r.IntN(len(letters)), r.IntN(len(letters)))]
	}
	return string(word)
}

func madeUpURL(r *rand.Rand) string {
	sections := []string{"articles", "catalogue/items", "downloads", "users/profiles"}
	return fmt.Sprintf("https://www.shop%02d.example.com/%s/%d/%02d/%s",
		r.IntN(100), sections[r.IntN(len(sections))], 2015+r.IntN(10), 1+r.IntN(12), madeUpWord(r))
}

// sample returns up to n of the keys in random order. They are fresh copies,
// side by side, as if just read: no comparison can stop at an equal pointer.
func sample(keys []string, n int, seed uint64) []string {
	picked := make([]string, min(n, len(keys)))
	order := rand.New(rand.NewPCG(seed, 2)).Perm(len(keys))
	for i := range picked {
		picked[i] = keys[order[i]]
	}
	text := strings.Join(picked, "")
	for i, key := range picked {
		picked[i], text = text[:len(key)], text[len(key):]
	}
	return picked
}

// countedWords returns words with their counts, mistyped words, and a note on
// where they are from.
func countedWords(s *measure.Session) (words []trie.Suggestion, typos []string, source string) {
	size, queries := s.Size(82_834, 500), s.Size(1000, 10)
	if _, ok := dataset.Path(""); !ok {
		plain := distinct(size, madeUpWord)
		return zipfWeighted(plain), mistyped(plain, queries), "The words and typos are generated, because SYSALGO_DATA is not set."
	}
	for _, fields := range dataRows(s, "words/english.txt")[:size] {
		weight, err := strconv.ParseUint(fields[1], 10, 64)
		s.Check(err)
		words = append(words, trie.Suggestion{Word: fields[0], Weight: weight})
	}
	for _, fields := range dataRows(s, "words/typos.txt") {
		typos = append(typos, fields[0])
	}
	return words, sample(typos, queries, 3), "The words, counts and typos are SymSpell's."
}

// zipfWeighted gives the words weights that fall as those of a language do.
func zipfWeighted(plain []string) []trie.Suggestion {
	words := make([]trie.Suggestion, len(plain))
	for i, word := range plain {
		words[i] = trie.Suggestion{Word: word, Weight: uint64(1e9 / (i + 1))}
	}
	return words
}

func dataRows(s *measure.Session, name string) (rows [][]string) {
	path, _ := dataset.Path(name)
	data, err := os.ReadFile(path)
	s.Check(err)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

// mistyped returns n of the words, each with one letter replaced.
func mistyped(words []string, n int) []string {
	typos := sample(words, n, 4)
	for i, word := range typos {
		runes := []rune(word)
		runes[i%len(runes)] = rune('a' + i%26)
		typos[i] = string(runes)
	}
	return typos
}
