package ahocorasick

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sysalgo/sysalgo/trie/internal/teddy"
)

// A Config says how to build a machine.
type Config struct {
	// AnyCase lets an ASCII letter of the text match in either case. The
	// patterns must all use the same one.
	AnyCase bool
	// TableBytes is the most that the table takes, though it always has one row.
	TableBytes int
}

// New builds the Automaton of the patterns, none of which may be empty.
func New(patterns []string, c Config) *Automaton {
	a := &Automaton{Patterns: make([]Pattern, len(patterns)+1)}
	a.prefixes = a.lazyPrefixes(patterns, c)
	if 0 < len(patterns) && len(patterns) <= teddy.MaxPatterns {
		a.filter = teddy.New(patterns, c.AnyCase)
	}
	keys := make([]key, len(patterns))
	for i, p := range patterns {
		keys[i] = key{bytes: []byte(p), id: ID(i + 1)}
		slices.Reverse(keys[i].bytes)
		a.Patterns[i+1].Len, a.Longest = uint32(len(p)), max(a.Longest, len(p))
	}
	a.build(keys, c, func(p, twin ID) { a.Patterns[p].Twin = twin })
	for s, p := range a.found {
		if shorter := a.found[a.fail[s]]; p != shorter { // p ends at s itself
			a.Patterns[p].Shorter = shorter
		}
	}
	if a.isDFA() { // it needs only its table
		a.children, a.label, a.fail = nil, nil, nil
	}
	return a
}

// A key is a pattern on its way into a machine.
type key struct {
	bytes []byte
	id    ID
	state uint32 // where the bytes read so far lead
}

// build makes m the machine of the keys, and overwrites them. It calls equal for
// each key that another repeats, with the next that does.
func (m *machine) build(keys []key, c Config, equal func(p, twin ID)) {
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(bytes.Compare(a.bytes, b.bytes), cmp.Compare(a.id, b.id))
	})
	m.chooseClasses(keys, c.AnyCase)
	m.growTrie(keys, equal)
	m.link(c.TableBytes)
}

func (m *machine) chooseClasses(keys []key, anyCase bool) {
	var used [256]bool
	for _, k := range keys {
		for _, b := range k.bytes {
			used[b] = true
		}
	}
	if slices.Contains(used[:], false) {
		m.columns = 1
	}
	for b := range used {
		if used[b] {
			m.classes[b] = byte(m.columns)
			m.columns++
		}
	}
	if anyCase {
		for i := range 26 {
			class := max(m.classes['A'+i], m.classes['a'+i]) // the case that is not used has class 0
			m.classes['A'+i], m.classes['a'+i] = class, class
		}
	}
}

// countStates returns the size of the trie of the sorted keys.
func countStates(keys []key) int {
	states := 1
	var previous []byte
	for _, k := range keys {
		shared := 0
		for shared < len(previous) && previous[shared] == k.bytes[shared] {
			shared++
		}
		states, previous = states+len(k.bytes)-shared, k.bytes
	}
	return states
}

// growTrie makes the states, one level at a time. Because the keys are sorted,
// those that share a state are neighbours.
func (m *machine) growTrie(keys []key, equal func(p, twin ID)) {
	states := countStates(keys)
	m.children, m.label, m.found = make([]uint32, states+1), make([]byte, states), make([]ID, states)

	var s uint32 // the newest state
	var ended ID // the last key to end at one
	for depth := 0; len(keys) > 0; depth++ {
		longer := keys[:0]
		var parent uint32
		for i, k := range keys {
			if class := m.classes[k.bytes[depth]]; i == 0 || k.state != parent || class != m.label[s] {
				s++
				parent, m.label[s] = k.state, class
				m.children[parent+1]++ // a count, until the sum below
			}
			switch k.state = s; {
			case len(k.bytes) > depth+1:
				longer = append(longer, k)
			case m.found[s] == None:
				m.found[s], ended = k.id, k.id
			default:
				equal(ended, k.id)
				ended = k.id
			}
		}
		keys = longer
	}
	m.children[root] = 1
	for i := range states {
		m.children[i+1] += m.children[i]
	}
}

// link fills in the failure links and the table, and passes each key on to the
// states whose paths end with it. A state needs only the levels above it.
func (m *machine) link(tableBytes int) {
	states, columns := len(m.label), int(m.columns)
	rows := min(states, max(1, tableBytes/4/columns))
	m.table, m.fail = make([]uint32, rows*columns), make([]uint32, states)
	for s := range states {
		var row []uint32
		if s < rows {
			row = m.table[s*columns:][:columns]
			copy(row, m.table[int(m.fail[s])*columns:])
		}
		for child := m.children[s]; child < m.children[s+1]; child++ {
			if s != root {
				m.fail[child] = m.step(m.fail[s], m.label[child]) &^ hasMatch
			}
			if m.found[child] == None {
				m.found[child] = m.found[m.fail[child]]
			}
			if row != nil {
				row[m.label[child]] = m.flagged(child)
			}
		}
	}
}
