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

// matchTableBytes is the budget for the table.
const matchTableBytes = 16 << 20

func (a *automaton) isDFA() bool { return uint64(len(a.table)) == uint64(len(a.found))*a.columns }

// step returns the state after s on a byte of the given class.
func (a *automaton) step(s uint32, class byte) uint32 {
	for {
		if i := uint64(s)*a.columns + uint64(class); i < uint64(len(a.table)) {
			return a.table[i]
		}
		first := a.children[s]
		for i, label := range a.label[first:a.children[s+1]] {
			if label == class {
				return first + uint32(i)
			}
		}
		s = a.fail[s]
	}
}

// traceStates sets states[i] to the state at text[i]. The text runs on past the
// states, if it can, by the length of the longest pattern.
func traceStates[S string | []byte](a *automaton, states []uint32, text S, longest int) {
	// Each step waits for the one before, so the processor is mostly idle. Four
	// runs over the four quarters keep it busy. A state depends on no more than
	// the longest pattern, so a run that starts that far back is exact.
	n := len(states) / 4
	if n < longest {
		n = 0
	}
	s := stateAt(a, text[len(states):])
	for i := len(states) - 1; i >= 4*n; i-- {
		s = a.step(s, a.classes[text[i]])
		states[i] = s
	}
	if n == 0 {
		return
	}
	from := [4]uint32{3: s}
	for q := range 3 {
		from[q] = stateAt(a, text[(q+1)*n:][:longest])
	}
	if a.isDFA() {
		traceQuartersByTable(a, states[:4*n], text, from)
	} else {
		traceQuarters(a, states[:4*n], text, from)
	}
}

// stateAt returns the state at text[0].
func stateAt[S string | []byte](a *automaton, text S) (s uint32) {
	for i := len(text) - 1; i >= 0; i-- {
		s = a.step(s, a.classes[text[i]])
	}
	return s
}

func traceQuarters[S string | []byte](a *automaton, states []uint32, text S, from [4]uint32) {
	s0, s1, s2, s3 := from[0], from[1], from[2], from[3]
	n := len(states) / 4
	text = text[:len(states)]
	for i := n - 1; i >= 0; i-- {
		s0 = a.step(s0, a.classes[text[i]])
		states[i] = s0
		s1 = a.step(s1, a.classes[text[i+n]])
		states[i+n] = s1
		s2 = a.step(s2, a.classes[text[i+2*n]])
		states[i+2*n] = s2
		s3 = a.step(s3, a.classes[text[i+3*n]])
		states[i+3*n] = s3
	}
}

// traceQuartersByTable is traceQuarters for a DFA, whose steps need so little
// that all four runs fit in registers.
func traceQuartersByTable[S string | []byte](a *automaton, states []uint32, text S, from [4]uint32) {
	s0, s1, s2, s3 := from[0], from[1], from[2], from[3]
	table, columns, classes := a.table, uint32(a.columns), &a.classes
	n := len(states) / 4
	text = text[:len(states)]
	for i := n - 1; i >= 0; i-- {
		s0 = table[s0*columns+uint32(classes[text[i]])]
		states[i] = s0
		s1 = table[s1*columns+uint32(classes[text[i+n]])]
		states[i+n] = s1
		s2 = table[s2*columns+uint32(classes[text[i+2*n]])]
		states[i+2*n] = s2
		s3 = table[s3*columns+uint32(classes[text[i+3*n]])]
		states[i+3*n] = s3
	}
}
