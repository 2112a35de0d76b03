package trie

import (
	"math/bits"
	"unicode/utf8"
)

// MaxEdits is the most edits that [Dict.Correct] and [Dict.CompleteFuzzy]
// allow. A larger maxEdits is taken as MaxEdits.
const MaxEdits = 4

// An editState holds every way to align the start of a word with the start of
// a query. It is a Levenshtein automaton, simulated with one bit for each state.
//
// An alignment that has used e edits is within e runes of the diagonal, so a
// few bits hold it whatever the query's length. The bits form a row for each e.
// Bit MaxEdits+d of a row means that the word's runes so far, i of them, align
// with the first i+d of the query. An edit is then a shift to the next row:
//
//	replace a rune       same column
//	extra in the word    one column down
//	extra in the query   one column up
type editState struct {
	rows  uint64
	swaps uint64 // alignments half way through swapping two runes
	runes int    // of the word, so far
}

const (
	bandWidth = 2*MaxEdits + 1
	rowBits   = 12 // more than bandWidth, so that shifts do not cross rows
	column    = 1 | 1<<rowBits | 1<<(2*rowBits) | 1<<(3*rowBits) | 1<<(4*rowBits)
)

// An editAutomaton accepts the words within a number of edits of one query.
type editAutomaton struct {
	// query has MaxEdits symbols of padding before it, and enough after it for
	// any live state's band. The padding matches no rune.
	query []symbol
	ascii [utf8.RuneSelf]uint64 // where each of these is, in the first 64 symbols of query
	runes int                   // in the query
	edits int
	valid uint64 // the bits of rows 0 to edits
}

// newEditAutomaton takes a query in match form. It allows no edits.
func newEditAutomaton(query string) editAutomaton {
	const before, after = MaxEdits, 2*MaxEdits + 1
	a := editAutomaton{query: make([]symbol, 0, before+len(query)+after)}
	for range before {
		a.query = append(a.query, endOfMatch)
	}
	for ; query != ""; a.runes++ {
		n := symbolLen(query[0])
		a.query, query = append(a.query, symbolOf(query[:n])), query[n:]
	}
	for range after {
		a.query = append(a.query, endOfMatch)
	}
	for i, r := range a.query[:min(64, len(a.query))] {
		if r < utf8.RuneSelf {
			a.ascii[r] |= 1 << i
		}
	}
	a.allow(0)
	return a
}

func (a *editAutomaton) allow(edits int) {
	a.edits = edits
	a.valid = (1<<bandWidth - 1) * column & (1<<(rowBits*(edits+1)) - 1)
}

func (a *editAutomaton) start() editState {
	return editState{rows: a.withSkips(1 << MaxEdits)}
}

// withSkips adds the alignments that pass over up to four runes of the query.
func (a *editAutomaton) withSkips(rows uint64) uint64 {
	const skip = rowBits + 1
	rows |= rows << skip
	rows |= rows << (2 * skip)
	rows |= rows << skip
	return rows & a.valid
}

// columnsOf returns a bit for each symbol r in the band that starts at query[i].
func (a *editAutomaton) columnsOf(r symbol, i int) (columns uint64) {
	if r < utf8.RuneSelf && i <= 64-bandWidth {
		return a.ascii[r] >> i & (1<<bandWidth - 1)
	}
	for c, q := range (*[bandWidth]symbol)(a.query[i:]) {
		if q == r {
			columns |= 1 << c
		}
	}
	return columns
}

// step returns the state after one more rune of the word.
// If its rows are 0, no word that starts this way can be accepted.
func (a *editAutomaton) step(s editState, r symbol) editState {
	equal := a.columnsOf(r, s.runes) * column
	rows := s.rows&equal | s.rows<<rowBits | s.rows<<(rowBits-1) | s.swaps&(equal<<1)
	return editState{
		rows:  a.withSkips(rows & a.valid),
		swaps: s.rows & (equal >> 1) << rowBits & a.valid,
		runes: s.runes + 1,
	}
}

// accepts reports whether the runes so far align with the whole query.
func (a *editAutomaton) accepts(s editState) bool {
	c := a.runes - s.runes + MaxEdits
	return 0 <= c && c < bandWidth && s.rows&(column<<c) != 0
}

// wanted returns the bytes that can come at the given offset in the word's
// next rune. Once every edit is spent, only a few can.
func (a *editAutomaton) wanted(s editState, offset int) byteSet {
	lastRow := rowBits * a.edits
	if bits.TrailingZeros64(s.rows) < lastRow {
		return everyByte
	}
	var set byteSet
	for columns := (s.rows | s.swaps>>1) >> lastRow; columns != 0; columns &= columns - 1 {
		set |= byteSetOf(byte(a.query[s.runes+bits.TrailingZeros64(columns)] >> (8 * offset)))
	}
	return set
}
