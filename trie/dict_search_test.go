package trie

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFuzzyOnEveryShortString(t *testing.T) {
	all := []string{""}
	for i := 0; len(all[i]) < 4; i++ {
		all = append(all, all[i]+"a", all[i]+"b", all[i]+"c")
	}
	p := newDictPair(t, nil)
	for i, word := range all {
		p.set(word, uint64(i%5))
	}
	for i, query := range all {
		if !skipped(i) {
			p.query(query, math.MaxInt)
		}
	}
}

func TestFuzzyOnLongWords(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	base := []rune(strings.Repeat("abcaдbb", 11))
	mistype := func() string {
		w := slices.Clone(base)
		for range r.IntN(4) {
			switch i := r.IntN(len(w) - 1); r.IntN(4) {
			case 0:
				w = slices.Delete(w, i, i+1)
			case 1:
				w = slices.Insert(w, i, 'b')
			case 2:
				w[i] = 'е'
			case 3:
				w[i], w[i+1] = w[i+1], w[i]
			}
		}
		return string(w)
	}
	p := newDictPair(t, nil)
	for i := range 40 {
		p.set(mistype(), uint64(i))
	}
	for range rounds(40) {
		p.query(mistype(), math.MaxInt)
	}
}

func TestWhatOneEditIs(t *testing.T) {
	for _, c := range []struct {
		word, typed string
		edits       int
	}{
		{"привет", "привёт", 1},
		{"привет", "првиет", 1},
		{"привет", "приет", 1},
		{"北京大学", "北京太学", 1},
		{"北京大学", "北京大学生", 1},
		{"北京大学", "京北学大", 2},
		{"\xff", "\xfe", 1},
		{"abc", "ca", 3}, // a swapped pair is not edited again
	} {
		var d Dict
		d.Set(c.word, 1)
		require.Equal(t, []Suggestion{{c.word, 1, c.edits}}, d.Correct(c.typed, c.edits, 1))
		require.Empty(t, d.Correct(c.typed, c.edits-1, 1))
	}
}
