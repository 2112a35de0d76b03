package trie

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"
)

// A matchKey is a pattern on its way into the automaton.
type matchKey struct {
	bytes   []byte // folded and reversed
	pattern uint32
	state   uint32 // where the bytes read so far lead
}

// compileMatcher builds a Matcher from valid patterns, with a table of at most
// tableBytes, or of one row.
func compileMatcher(patterns []string, c MatcherConfig, tableBytes int) *Matcher {
	m := &Matcher{config: c, patterns: make([]matchPattern, len(patterns)+1)}
	keys := make([]matchKey, len(patterns))
	for i, p := range patterns {
		var key []byte
		if c.IgnoreCase {
			key = foldText(make([]byte, 0, len(p)), nil, p)
		} else {
			key = []byte(p)
		}
		slices.Reverse(key)
		keys[i] = matchKey{bytes: key, pattern: uint32(i + 1)}
		m.patterns[i+1].length = uint32(len(key))
		m.longest = max(m.longest, len(key))
	}
	byPattern := slices.Clone(keys)
	slices.SortFunc(keys, func(a, b matchKey) int {
		return cmp.Or(bytes.Compare(a.bytes, b.bytes), cmp.Compare(a.pattern, b.pattern))
	})

	a := &m.automaton
	a.chooseClasses(keys, c.IgnoreCase)
	m.growTrie(keys)
	a.link(tableBytes)
	for s, p := range a.found { // a failure link always leads to an earlier state
		shorter := a.found[a.fail[s]]
		if p == shorter { // no pattern ends at s itself
			continue
		}
		// What follows a prefix is part of the longer pattern, so whether the
		// prefix ends a word is known before any text is seen.
		if key := byPattern[p-1].bytes; c.WholeWords && shorter != 0 &&
			isWordRune(lastReversedRune(key[:len(key)-int(m.patterns[shorter].length)])) {
			shorter = m.patterns[shorter].shorter
		}
		m.patterns[p].shorter = shorter
	}
	if a.isDFA() { // it needs only its table
		a.children, a.label, a.fail = nil, nil, nil
	}
	return m
}

// lastReversedRune decodes the rune whose bytes end b, last byte first.
func lastReversedRune(b []byte) rune {
	var buf [utf8.UTFMax]byte
	n := copy(buf[:], b[max(0, len(b)-len(buf)):])
	slices.Reverse(buf[:n])
	r, _ := utf8.DecodeRune(buf[:n])
	return r
}

func (a *automaton) chooseClasses(keys []matchKey, ignoreCase bool) {
	var used [256]bool
	for _, key := range keys {
		for _, b := range key.bytes {
			used[b] = true
		}
	}
	if slices.Contains(used[:], false) {
		a.columns = 1
	}
	for b := range used {
		if used[b] {
			a.classes[b] = byte(a.columns)
			a.columns++
		}
	}
	if ignoreCase { // so that ASCII text needs no folding
		copy(a.classes['a':'z'+1], a.classes['A':'Z'+1])
	}
}

// growTrie makes the states, one level at a time. Because the keys are sorted,
// those that share a state are neighbours. It overwrites keys.
func (m *Matcher) growTrie(keys []matchKey) {
	states := 1
	var previous []byte
	for _, key := range keys {
		states += len(key.bytes) - commonPrefixLen(previous, key.bytes)
		previous = key.bytes
	}
	a := &m.automaton
	a.children, a.label, a.found = make([]uint32, states+1), make([]byte, states), make([]uint32, states)

	var s, ended uint32 // the newest state, and the last pattern to end at one
	for depth := 0; len(keys) > 0; depth++ {
		longer := keys[:0]
		var parent uint32
		for i, key := range keys {
			if class := a.classes[key.bytes[depth]]; i == 0 || key.state != parent || class != a.label[s] {
				s++
				parent, a.label[s] = key.state, class
				a.children[parent+1]++ // a count, until the sum below
			}
			switch key.state = s; {
			case len(key.bytes) > depth+1:
				longer = append(longer, key)
			case a.found[s] == 0:
				a.found[s], ended = key.pattern, key.pattern
			default:
				m.patterns[ended].twin, ended = key.pattern, key.pattern
			}
		}
		keys = longer
	}
	a.children[0] = 1
	for i := range states {
		a.children[i+1] += a.children[i]
	}
}

// link fills in the failure links and the table, and passes each pattern on to
// the states whose paths end with it. A state needs only the levels above it.
func (a *automaton) link(tableBytes int) {
	states, columns := len(a.label), int(a.columns)
	rows := min(states, max(1, tableBytes/4/columns))
	a.table, a.fail = make([]uint32, rows*columns), make([]uint32, states)
	for s := range states {
		var row []uint32
		if s < rows {
			row = a.table[s*columns:][:columns]
			copy(row, a.table[int(a.fail[s])*columns:])
		}
		for child := a.children[s]; child < a.children[s+1]; child++ {
			if s > 0 {
				a.fail[child] = a.step(a.fail[s], a.label[child]) &^ hasMatch
			}
			if a.found[child] == 0 {
				a.found[child] = a.found[a.fail[child]]
			}
			if row != nil {
				row[a.label[child]] = a.flagged(child)
			}
		}
	}
}
