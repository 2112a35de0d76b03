package burst

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFromInsideAnEdge(t *testing.T) {
	p := newMapPair(t)
	for i := range 400 {
		p.set(fmt.Sprintf("internal/%03d", i), i)
	}
	p.set("zoo", 0)
	for _, key := range []string{"inter", "intea", "intez", "internal/", "internal/0505", "internal0", "zz"} {
		p.query(key)
	}
}

func TestChangedInsideLoop(t *testing.T) {
	loops := map[string]struct {
		seq      func(*Tree[int]) iter.Seq2[string, int]
		covers   func(string) bool
		backward bool
	}{
		"All":          {func(m *Tree[int]) iter.Seq2[string, int] { return m.Ascend("", "") }, func(string) bool { return true }, false},
		"Backward":     {func(m *Tree[int]) iter.Seq2[string, int] { return m.Descend("", false) }, func(string) bool { return true }, true},
		"Prefix":       {func(m *Tree[int]) iter.Seq2[string, int] { return m.Ascend("ab", "ab") }, func(k string) bool { return strings.HasPrefix(k, "ab") }, false},
		"From":         {func(m *Tree[int]) iter.Seq2[string, int] { return m.Ascend("abb", "") }, func(k string) bool { return k >= "abb" }, false},
		"Cursor":       {func(m *Tree[int]) iter.Seq2[string, int] { return stepping(m.Cursor("abb")) }, func(k string) bool { return k >= "abb" }, false},
		"BackwardFrom": {func(m *Tree[int]) iter.Seq2[string, int] { return m.Descend("baa", true) }, func(k string) bool { return k <= "baa" }, true},
	}
	newKey := keyShapes["two letters"]
	for name, loop := range loops {
		t.Run(name, func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(3, 4)), newMapPair(t)
			for i := range 800 {
				p.set(newKey(r), i)
			}
			var seen []string
			ahead := func() []string {
				keys := p.model.where(func(k string) bool {
					return loop.covers(k) && (seen == nil || k != seen[len(seen)-1] && k < seen[len(seen)-1] == loop.backward)
				})
				if loop.backward {
					slices.Reverse(keys)
				}
				return keys
			}
			for key, v := range loop.seq(p.m) {
				require.Equal(t, ahead()[0], key)
				p.same(name, key, v, true)
				seen = append(seen, key)
				switch r.IntN(6) {
				case 0:
					p.delete(key)
				case 1:
					p.set(newKey(r), -len(seen))
				case 2:
					p.deletePrefix(key[:min(len(key), 8)] + "bb")
				case 3:
					p.m.Snapshot()
				case 4:
					if next := ahead(); len(next) > 0 {
						p.set(next[0], -len(seen))
					}
				}
			}
			require.Empty(t, ahead())
			p.check()

			calls := 0
			for range loop.seq(p.m) {
				calls++
				break
			}
			for range loop.seq(p.m) {
				calls++
				p.m.Clear()
			}
			require.Equal(t, 2, calls)
		})
	}
}

func TestChangedInsidePrefixes(t *testing.T) {
	r, p := rand.New(rand.NewPCG(3, 4)), newMapPair(t)
	s := strings.Repeat("a", 300)
	for i := range 600 {
		p.set(keyShapes["chain"](r), i)
	}
	last := -1
	ahead := func() []string {
		return p.model.where(func(k string) bool { return len(k) > last && strings.HasPrefix(s, k) })
	}
	for key, v := range p.m.Prefixes(s) {
		require.Equal(t, ahead()[0], key)
		p.same("Prefixes", key, v, true)
		last = len(key)
		switch near := s[:min(max(last-2+r.IntN(6), 0), len(s))]; r.IntN(4) {
		case 0:
			p.delete(near)
		case 1:
			p.set(near, -last)
		case 2:
			p.m.Snapshot()
		}
	}
	require.Empty(t, ahead())
	for range p.m.Prefixes(s) {
		p.m.Set("b", 0)
		break // the runtime panics if the loop goes on
	}
}
