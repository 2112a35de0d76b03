package ahocorasick

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSkippingFindsWhatEveryStepDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	random := func(letters string, n int) []byte {
		b := make([]byte, n)
		for i := range b {
			b[i] = letters[rng.IntN(len(letters))]
		}
		return b
	}
	skipped := 0
	for round := range 400 {
		patterns := make([]string, 1+rng.IntN(10))
		for i := range patterns {
			patterns[i] = string(random("ab", 1+round%9+rng.IntN(5)))
		}
		text := random("xyz", 100+rng.IntN(900))
		for _, at := range []int{rng.IntN(3), rng.IntN(len(text)), len(text) - 1 - rng.IntN(20)} {
			copy(text[at:], patterns[rng.IntN(len(patterns))]+string(random("abAB", rng.IntN(12))))
		}
		a := New(patterns, Config{AnyCase: round%2 == 0, TableBytes: []int{1 << 20, 0}[round/2%2]})
		n, got, want := len(text)-rng.IntN(2)*a.Longest, Trace{states: make([]uint32, len(text))}, Trace{states: make([]uint32, len(text))}
		if !a.traceSkipping(&got, text, n) {
			continue
		}
		skipped++
		a.traceAlone(want.states, text)
		require.True(t, slices.Equal(withMatch(nil, want.states[:n]), got.Starts), "%q in %q", patterns, text)
		for _, at := range got.Starts {
			require.Equal(t, a.LongestAt(&want, at), a.LongestAt(&got, at))
		}
	}
	require.Greater(t, skipped, 300)
}

func TestPrefilterStepsAsideAndComesBack(t *testing.T) {
	a := New([]string{"password"}, Config{TableBytes: 1 << 20})
	nearMisses, prose := []byte(strings.Repeat("pXssword", 100)), []byte(strings.Repeat("no secret", 100))
	trace, tries := Trace{states: make([]uint32, BlockCap)}, 0
	for range 200 {
		if trace.backoff.left <= 0 {
			tries++
		}
		require.False(t, a.trySkipping(&trace, nearMisses, len(nearMisses)))
	}
	require.Less(t, tries, 10)
	for range maxRest/len(prose) + 1 {
		a.trySkipping(&trace, prose, len(prose))
	}
	require.True(t, a.trySkipping(&trace, prose, len(prose)))
}
