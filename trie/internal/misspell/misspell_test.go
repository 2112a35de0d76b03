package misspell

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/trie/internal/testkit"
)

// cheapest tries every way to turn meant[:i] into typed[:j].
func cheapest(typed, meant []rune, j, i int) int {
	if i == 0 && j == 0 {
		return 0
	}
	cost := 1 << 20
	if i > 0 {
		cost = min(cost, cheapest(typed, meant, j, i-1)+omission(meant, i-1))
	}
	if j > 0 {
		cost = min(cost, cheapest(typed, meant, j-1, i)+addition(typed, j-1))
	}
	if i > 0 && j > 0 {
		cost = min(cost, cheapest(typed, meant, j-1, i-1)+replacement(typed[j-1], meant[i-1]))
	}
	if i > 1 && j > 1 && typed[j-1] == meant[i-2] && typed[j-2] == meant[i-1] {
		cost = min(cost, cheapest(typed, meant, j-2, i-2)+swap)
	}
	return cost
}

func TestCostIsThatOfTheCheapestSlips(t *testing.T) {
	r, letters := rand.New(rand.NewPCG(1, 2)), []string{"a", "e", "s", "c", "'", "д"}
	for range 3000 {
		typed, meant := []rune(testkit.JoinRandom(r, letters, MaxEdits)), []rune(testkit.JoinRandom(r, letters, MaxEdits))
		want := cheapest(typed, meant, len(typed), len(meant))
		if len(typed) > 0 && len(meant) > 0 && typed[0] != meant[0] {
			want += wrongStart
		}
		require.Equal(t, want, Cost(typed, meant, MaxEdits), "%q for %q", string(typed), string(meant))
	}
}

func TestNearKeysAreThoseOfTheKeyboard(t *testing.T) {
	type place struct{ x, y int } // x is in half keys, since each row starts further right
	places := map[rune]place{}
	for y, row := range []string{"qwertyuiop", "asdfghjkl", "zxcvbnm"} {
		for x, key := range row {
			places[key] = place{2*x + y, y}
		}
	}
	for a, p := range places {
		for b, q := range places {
			require.Equal(t, max(p.x-q.x, q.x-p.x) <= 2 && max(p.y-q.y, q.y-p.y) <= 1, nearKeys.has(a, b), "%c and %c", a, b)
		}
	}
}
