package trie

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const benchWordCount = 50000

// benchWords returns distinct words in random order, and the same words sorted.
func benchWords() (words, sorted []string) {
	r := rand.New(rand.NewPCG(1, 1))
	syllables := strings.Fields("a an ar be ca co de di e el en fo ga he i in is ki la lo ma mi ne o on or pa pre qu ra re sa st te ti u un ve wa y")
	for seen := map[string]bool{}; len(words) < benchWordCount; {
		if word := joinRandom(r, syllables, 6); len(word) >= 3 && !seen[word] {
			seen[word], words = true, append(words, word)
		}
	}
	return words, slices.Sorted(slices.Values(words))
}

// benchEach times op on one word after another.
func benchEach(b *testing.B, impl string, words []string, op func(word string) int) {
	b.Run(fmt.Sprintf("n=%d/impl=%s", len(words), impl), func(b *testing.B) {
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			op(words[i%len(words)])
		}
	})
}

func benchMap(words []string) *Map[int] {
	m := new(Map[int])
	for i, word := range words {
		m.Set(word, i)
	}
	return m
}

func benchWeight(word string) uint64 { return uint64(len(word)) * uint64(word[len(word)/2]) }

func benchDict(words []string) *Dict {
	d := new(Dict)
	for _, word := range words {
		d.Set(word, benchWeight(word))
	}
	return d
}

func BenchmarkGet(b *testing.B) {
	words, sorted := benchWords()
	m := benchMap(words)
	benchEach(b, "sysalgo", words, func(word string) int {
		v, _ := m.Get(word)
		return v
	})
	benchEach(b, "sorted-slice", words, func(word string) int {
		i, _ := slices.BinarySearch(sorted, word)
		return i
	})
}

func BenchmarkDeleteAndSet(b *testing.B) {
	words, sorted := benchWords()
	m := benchMap(words)
	benchEach(b, "sysalgo", words, func(word string) int {
		v, _ := m.Delete(word)
		m.Set(word, v)
		return v
	})
	benchEach(b, "sorted-slice", words, func(word string) int {
		i, _ := slices.BinarySearch(sorted, word)
		sorted = slices.Delete(sorted, i, i+1)
		i, _ = slices.BinarySearch(sorted, word)
		sorted = slices.Insert(sorted, i, word)
		return i
	})
}

// withPrefix calls visit for each of the sorted words that starts with prefix.
func withPrefix(sorted []string, prefix string, visit func(string)) {
	for i, _ := slices.BinarySearch(sorted, prefix); i < len(sorted) && strings.HasPrefix(sorted[i], prefix); i++ {
		visit(sorted[i])
	}
}

func BenchmarkPrefix(b *testing.B) {
	words, sorted := benchWords()
	m := benchMap(words)
	benchEach(b, "sysalgo", words, func(word string) (size int) {
		for key := range m.Prefix(word[:3]) {
			size += len(key)
		}
		return size
	})
	benchEach(b, "sorted-slice", words, func(word string) (size int) {
		withPrefix(sorted, word[:3], func(key string) { size += len(key) })
		return size
	})
}

func BenchmarkComplete(b *testing.B) {
	words, sorted := benchWords()
	d := benchDict(words)
	benchEach(b, "sysalgo", words, func(word string) int { return len(d.Complete(word[:2], 10)) })
	benchEach(b, "sorted-slice", words, func(word string) int {
		var all []Suggestion
		withPrefix(sorted, word[:2], func(w string) { all = append(all, Suggestion{Word: w, Weight: benchWeight(w)}) })
		return len(bestOf(all, 0, 10))
	})
}

func BenchmarkCorrect(b *testing.B) {
	words, _ := benchWords()
	d := benchDict(words)
	benchEach(b, "sysalgo", words, func(word string) int { return len(d.Correct(word+"x", 2, 10)) })
	benchEach(b, "scan", words, func(word string) int {
		var near []Suggestion
		query := []rune(word + "x")
		for _, w := range words {
			if edits, _ := editTable(query, []rune(w)); edits <= 2 {
				near = append(near, Suggestion{w, benchWeight(w), edits})
			}
		}
		return len(bestOf(near, 2, 10))
	})
}
