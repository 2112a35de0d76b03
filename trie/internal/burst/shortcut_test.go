package burst

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// moves counts the branches that leafFor meets.
func moves(t *Tree[int], key string) (n int) {
	for b := t.root; b != nil; n++ {
		if b.shortcut != nil && b.shortcutSuits(key) {
			b = b.shortcut
		} else {
			b = b.children[b.index(key)].branch
		}
	}
	return n
}

func TestLookupSkipsAlongAChain(t *testing.T) {
	const n = 700
	text, shuffled := strings.Repeat("a", n), rand.New(rand.NewPCG(7, 8)).Perm(n)
	for name, length := range map[string]func(int) int{
		"rising":   func(i int) int { return i },
		"falling":  func(i int) int { return n - 1 - i },
		"shuffled": func(i int) int { return shuffled[i] },
	} {
		p := newMapPair(t)
		for i := range n {
			p.set(text[:length(i)], i)
		}
		for _, i := range shuffled[:50] {
			p.delete(text[:i])
		}
		p.check()
		for _, m := range []Tree[int]{*p.m, p.m.Clone()} {
			most := 0
			for i := range n {
				v, ok := m.Get(text[:i])
				p.same("Get", text[:i], v, ok)
				most = max(most, moves(&m, text[:i]))
			}
			require.Less(t, most, 3*deepPath, name)
		}
	}
}
