package trie

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkOverlapping(b *testing.B) {
	words, _ := benchWords()
	patterns, text := words[:1000], strings.Join(words[:10_000], " ")
	m, err := NewMatcher(patterns, MatcherConfig{})
	require.NoError(b, err)
	run := func(impl string, count func() int) {
		b.Run(fmt.Sprintf("n=%d/impl=%s", len(patterns), impl), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				count()
			}
		})
	}
	run("sysalgo", func() (n int) {
		for range m.Overlapping(text) {
			n++
		}
		return n
	})
	run("strings.Count", func() (n int) {
		for _, p := range patterns {
			n += strings.Count(text, p)
		}
		return n
	})
}
