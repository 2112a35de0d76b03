package switching

import (
	"iter"
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	radix "github.com/armon/go-radix"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/trie"
)

func TestGoRadix(t *testing.T) {
	// The values are of type any, so that an absent one is nil on both sides.
	results := func(values ...any) []any { return values }
	walked := func(walk func(radix.WalkFn)) (pairs []any) {
		walk(func(k string, v any) bool {
			pairs = append(pairs, k, v)
			return false
		})
		return pairs
	}
	ranged := func(seq iter.Seq2[string, any]) (pairs []any) {
		for k, v := range seq {
			pairs = append(pairs, k, v)
		}
		return pairs
	}
	first := func(seq iter.Seq2[string, any]) (string, any, bool) {
		for k, v := range seq {
			return k, v, true
		}
		return "", nil, false
	}

	src := map[string]any{"": 0, "10": 1, "102": 2}
	theirs, ours := radix.NewFromMap(src), new(trie.Map[any])
	for k, v := range src {
		ours.Set(k, v)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for step := range 3000 {
		key := strconv.FormatInt(1+r.Int64N(1<<r.IntN(14)), 3)[1:]
		switch op := r.IntN(100); {
		case op < 70:
			require.Equal(t, results(theirs.Insert(key, step)), results(ours.Set(key, step)))
		case op < 90:
			require.Equal(t, results(theirs.Delete(key)), results(ours.Delete(key)))
		case op < 91:
			require.Equal(t, theirs.DeletePrefix(key+"1"), ours.DeletePrefix(key+"1"))
			theirs = radix.NewFromMap(theirs.ToMap()) // its DeletePrefix leaves an empty node, at which Minimum and Maximum stop
		default:
			under := walked(func(fn radix.WalkFn) { theirs.WalkPrefix(key, fn) })
			require.Equal(t, under, ranged(ours.Prefix(key)))
			require.Equal(t, len(under)/2, ours.CountPrefix(key))
			require.Equal(t, walked(func(fn radix.WalkFn) { theirs.WalkPath(key, fn) }), ranged(ours.Prefixes(key)))
			require.Equal(t, results(theirs.Get(key)), results(ours.Get(key)))
			require.Equal(t, results(theirs.LongestPrefix(key)), results(ours.LongestPrefix(key)))
			require.Equal(t, results(theirs.Minimum()), results(first(ours.All())))
			require.Equal(t, results(theirs.Maximum()), results(first(ours.Backward())))
		}
		require.Equal(t, theirs.Len(), ours.Len())
	}
	require.Equal(t, walked(theirs.Walk), ranged(ours.All()))
	require.Equal(t, theirs.ToMap(), maps.Collect(ours.All()))
}
