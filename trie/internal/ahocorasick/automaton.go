// Package ahocorasick finds where byte patterns start in a block of text.
//
// An [Automaton] is the Aho-Corasick machine of the patterns written backwards,
// and it reads the text backwards too. So its state at each position gives the
// longest pattern that starts there, and leftmost-longest matches need no
// backtracking.
package ahocorasick

import "github.com/sysalgo/sysalgo/trie/internal/teddy"

// An ID is a pattern's index plus one.
type ID uint32

// None stands for no pattern.
const None ID = 0

// Index returns the pattern's place in the list that was given to [New].
func (p ID) Index() int { return int(p - 1) }

// A Pattern has links to the others that match wherever it does.
type Pattern struct {
	Len     uint32
	Twin    ID // the next pattern that is equal to this one
	Shorter ID // the longest that is a proper prefix of this one
}

// An Automaton finds the patterns that it was built from. It never changes.
type Automaton struct {
	machine
	Patterns []Pattern // by ID
	Longest  int       // the length of the longest pattern

	filter   *teddy.Filter // nil if there are too many patterns
	prefixes func() *prefixMachine
}

// A machine is a trie of keys, in which each state also has a failure link.
//
// States are numbered level by level from the root, so the children of a state
// are consecutive. The shallow states, where a search spends nearly all its time,
// each have a row in a table that gives the next state for every byte. If the
// table has room for all the states, the machine is a DFA. Deeper states have
// only their children and the failure link.
type machine struct {
	classes [256]byte // a column for each byte; those in no key share one
	columns uint64
	table   []uint32

	children []uint32 // those of s run from children[s] up to children[s+1]
	label    []byte   // the class that leads to s
	fail     []uint32 // the state of the longest proper suffix of the path to s

	found []ID // the longest key that the path to s ends with
}

const (
	root = 0

	// hasMatch is set beside a state's number, in the table and in a trace, if
	// the state has found a key. It saves looking up those that have not.
	hasMatch = 1 << 31
)

// isDFA reports whether every state has a row in the table.
func (m *machine) isDFA() bool { return uint64(len(m.table)) == uint64(len(m.found))*m.columns }

// flagged returns s, with hasMatch if it has earned it.
func (m *machine) flagged(s uint32) uint32 {
	return s | -uint32(m.found[s])&hasMatch // an ID is small, so its negative has the top bit
}

// step returns the flagged state after s on a byte of the given class.
func (m *machine) step(s uint32, class byte) uint32 {
	for s &^= hasMatch; ; s = m.fail[s] {
		if i := uint64(s)*m.columns + uint64(class); i < uint64(len(m.table)) {
			return m.table[i]
		}
		first := m.children[s]
		for i, label := range m.label[first:m.children[s+1]] {
			if label == class {
				return m.flagged(first + uint32(i))
			}
		}
	}
}
