package ahocorasick

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

// eachCase tries machines with every row of the table, with a few, and with one.
func eachCase(t *testing.T, check func(a *Automaton, patterns []string, text string) bool) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = "aab"[rng.IntN(3)]
		}
		return string(b)
	}
	for round := range 90 {
		patterns := make([]string, 1+rng.IntN(8))
		for i := range patterns {
			patterns[i] = random(1 + rng.IntN(7))
		}
		a := New(patterns, Config{TableBytes: []int{1 << 20, 50, 0}[round%3]})
		if text := random([]int{5, 200, BlockLen - rng.IntN(100)}[round/3%3]); !check(a, patterns, text) {
			t.Fatalf("round %d: wrong for %q in %.100q", round, patterns, text)
		}
	}
}

func TestTrace(t *testing.T) {
	var trace Trace
	eachCase(t, func(a *Automaton, patterns []string, text string) bool {
		n := max(1, len(text)-a.Longest)
		spare := []byte(text + strings.Repeat("b", BlockCap))
		a.Trace(&trace, spare[:len(text)], n)
		got, want := map[int]int{}, map[int]int{}
		for _, at := range trace.Starts {
			got[int(at)] = a.LongestAt(&trace, at).Index()
		}
		for at := range n {
			for i, p := range patterns {
				if best, ok := want[at]; strings.HasPrefix(text[at:], p) && (!ok || len(p) > len(patterns[best])) {
					want[at] = i
				}
			}
		}
		return maps.Equal(want, got)
	})
}

func TestPrefixes(t *testing.T) {
	eachCase(t, func(a *Automaton, patterns []string, text string) bool {
		want := map[int]bool{}
		for at := range len(text) + 1 {
			for _, p := range patterns {
				if rest, ok := strings.CutPrefix(p, text[at:]); ok {
					want[at] = want[at] || rest != ""
				}
			}
		}
		return maps.Equal(want, maps.Collect(a.Prefixes([]byte(text))))
	})
}
