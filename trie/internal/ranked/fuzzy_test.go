package ranked

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// correct returns the words that a search with some edits finds, and its cost.
func correct(t *testTree, query string, maxEdits, k int) (words []string, visits int) {
	s := search[none]{Query: Query{query, false, maxEdits, k}}
	for _, hit := range s.deepen(t, t.Search(nil, Query{Form: query, K: k})) {
		words = append(words, hit.Word())
	}
	return words, s.visits
}

func TestReverseTreeChangesOnlyTheCost(t *testing.T) {
	const letters = "abcdeд"
	r := rand.New(rand.NewPCG(9, 10))
	var plain testTree
	for range 4000 {
		Set(&plain, keyOf(randomWord(r, letters, 11)), r.Uint64N(50), none{})
	}
	half, whole := plain.Clone(), plain.Clone()
	half.fillReverse(plain.Len() / 2)
	whole.fillReverse(plain.Len())
	var plainCost, wholeCost int
	for i := range 200 {
		query, edits, k := randomWord(r, letters, 12), 1+i%MaxEdits, 1+i%7*5
		want, cost := correct(&plain, query, edits, k)
		plainCost += cost
		if got, _ := correct(&half, query, edits, k); !slices.Equal(got, want) {
			t.Fatalf("with half a reverse tree, %q gives %q; want %q", query, got, want)
		}
		got, cost := correct(&whole, query, edits, k)
		if wholeCost += cost; !slices.Equal(got, want) {
			t.Fatalf("%q gives %q; want %q", query, got, want)
		}
	}
	require.Less(t, wholeCost, plainCost*2/3)
}

// With thousands of letters, an edit at the root would have thousands of ways on.
func TestLargeAlphabet(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	word := func() string {
		runes := make([]rune, 1+r.IntN(4))
		for i := range runes {
			runes[i] = '一' + r.Int32N(1+r.Int32N(4000))
		}
		return string(runes)
	}
	var tree testTree
	for i := range 20_000 {
		Set(&tree, keyOf(word()), uint64(i), none{})
	}
	tree.fillReverse(tree.Len())
	const queries = 200
	total := 0
	for range queries {
		_, visits := correct(&tree, word(), 1, 5)
		total += visits
	}
	require.Less(t, total/queries, 100)
}
