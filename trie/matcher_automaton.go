package trie

// An automaton is the Aho-Corasick machine of the patterns written backwards,
// and it reads the text backwards too. So its state at each position gives the
// longest pattern that starts there, and leftmost-longest matches need no
// backtracking.
//
// States are numbered level by level from the root, which is 0, so the children
// of a state are consecutive. The shallow states, where a search spends nearly
// all its time, each have a row in a table that gives the next state for every
// byte. If the table has room for all the states, the machine is a DFA. Deeper
// states have only their children and a failure link.
type automaton struct {
	classes [256]byte // a column for each byte; those in no pattern share one
	columns uint64
	table   []uint32

	children []uint32 // those of s run from children[s] up to children[s+1]
	label    []byte   // the class that leads to s
	fail     []uint32 // the state of the longest proper suffix of the path to s

	found []uint32 // the longest pattern that the path to s ends with, or 0
}

const (
	matchTableBytes = 32 << 20 // the budget for the table

	// hasMatch is set beside a state's number, in the table and in a trace, if
	// the state has found a pattern. It saves looking up those that have not.
	hasMatch = 1 << 31
)

// isDFA reports whether every state has a row in the table.
func (a *automaton) isDFA() bool { return uint64(len(a.table)) == uint64(len(a.found))*a.columns }

// flagged returns s, with hasMatch if it has earned it.
func (a *automaton) flagged(s uint32) uint32 {
	return s | -a.found[s]&hasMatch // a pattern's number is small, so its negative has the top bit
}

// step returns the flagged state after s on a byte of the given class.
func (a *automaton) step(s uint32, class byte) uint32 {
	for s &^= hasMatch; ; s = a.fail[s] {
		if i := uint64(s)*a.columns + uint64(class); i < uint64(len(a.table)) {
			return a.table[i]
		}
		first := a.children[s]
		for i, label := range a.label[first:a.children[s+1]] {
			if label == class {
				return a.flagged(first + uint32(i))
			}
		}
	}
}
