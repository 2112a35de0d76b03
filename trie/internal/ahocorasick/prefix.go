package ahocorasick

import (
	"iter"
	"strings"
	"sync"
)

// prefixTableBytes is small because a prefixMachine reads only the ends of texts.
const prefixTableBytes = 64 << 10

// A prefixMachine is the machine of the patterns as they are written. After it
// has read a text forwards, its failure links lead through every suffix of the
// text that some pattern starts with.
type prefixMachine struct {
	machine
	levels []uint32 // the first state at each depth
}

// lazyPrefixes keeps a copy of the patterns, and builds their machine when it is
// first wanted.
func (a *Automaton) lazyPrefixes(patterns []string, c Config) func() *prefixMachine {
	joined := []byte(strings.Join(patterns, ""))
	c.TableBytes = min(c.TableBytes, prefixTableBytes)
	return sync.OnceValue(func() *prefixMachine {
		keys := make([]key, len(a.Patterns)-1)
		for i, p := range a.Patterns[1:] {
			keys[i], joined = key{bytes: joined[:p.Len], id: ID(i + 1)}, joined[p.Len:]
		}
		m := new(prefixMachine)
		m.build(keys, c, func(_, _ ID) {})
		for first := uint32(root); len(m.levels) <= a.Longest; first = m.children[first] {
			m.levels = append(m.levels, first)
		}
		return m
	})
}

// Prefixes yields, in increasing order, each i for which some pattern starts with
// text[i:], and whether one of those is longer than that. The last is len(text).
// It takes time linear in the longest pattern, but the first call builds a machine.
func (a *Automaton) Prefixes(text []byte) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		m, s, depth := a.prefixes(), uint32(root), min(len(text), a.Longest)
		for _, c := range text[len(text)-depth:] {
			s = m.step(s, m.classes[c]) &^ hasMatch
		}
		for ; ; s = m.fail[s] {
			for s < m.levels[depth] {
				depth--
			}
			if !yield(len(text)-depth, m.children[s] < m.children[s+1]) || s == root {
				return
			}
		}
	}
}
