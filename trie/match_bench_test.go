package trie

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkMatcher(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	words := make([]string, 10_000)
	for i := range words {
		word := make([]byte, 4+rng.IntN(6))
		for j := range word {
			word[j] = 'a' + byte(rng.IntN(26))
		}
		words[i] = string(word)
	}
	patterns := words[:1000]
	text := strings.Join(words, " ")
	m, err := NewMatcher(patterns, MatcherConfig{})
	require.NoError(b, err)

	b.Run(fmt.Sprintf("n=%d/impl=sysalgo", len(patterns)), func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		count := 0
		for b.Loop() {
			for range m.Overlapping(text) {
				count++
			}
		}
		require.Positive(b, count)
	})
	b.Run(fmt.Sprintf("n=%d/impl=strings.Count", len(patterns)), func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		count := 0
		for b.Loop() {
			for _, p := range patterns {
				count += strings.Count(text, p)
			}
		}
		require.Positive(b, count)
	})
}
