package ranked

import (
	"math/bits"
	"slices"
	"unicode/utf8"
)

// MaxEdits is the most edits that an automaton can count.
const MaxEdits = 4

// A state holds every way to align the start of a word with the start of a
// query. It is a Levenshtein automaton, simulated with one bit for each state.
//
// An alignment that has used e edits is within e runes of the diagonal, so a
// few bits hold it whatever the query's length. The bits form a row for each e.
// Bit MaxEdits+d of a row means that the word's runes so far, i of them, align
// with the first i+d of the query.
type state struct {
	rows  uint64
	swaps uint64 // alignments half way through swapping two runes
	runes int    // of the word, so far
}

const (
	bandWidth = 2*MaxEdits + 1
	band      = 1<<bandWidth - 1
	rowBits   = 12 // more than bandWidth, so that shifts do not cross rows
	column    = 1 | 1<<rowBits | 1<<(2*rowBits) | 1<<(3*rowBits) | 1<<(4*rowBits)

	// An edit shifts an alignment to the next row.
	replaceRune  = rowBits     // same column
	extraInWord  = rowBits - 1 // one column down
	extraInQuery = rowBits + 1 // one column up
)

// rowsBelow returns the bits of the alignments with fewer than n edits.
func rowsBelow(n int) uint64 { return band * column & (1<<(rowBits*n) - 1) }

// An automaton accepts the words within a budget of edits of one query.
type automaton struct {
	// query has MaxEdits places of padding before it, and enough after it for
	// any live state's band. The padding matches no rune.
	query []queryRune
	ascii [utf8.RuneSelf]uint64 // where each of these is, in the first 64 places
	runes int                   // in the query
	budget
	// mayEdit[c] is the alignments that may spend an edit, if the head of the
	// query ends at column c.
	mayEdit [bandWidth + 1]uint64
}

// A queryRune is one rune of a query.
type queryRune struct {
	symbol symbol
	letter byteSet // its last byte
	rest   byteSet // the letters from here to the end
}

// A budget is the edits that a search may spend.
type budget struct {
	edits     int
	head      int // runes at the start of the query
	headEdits int // the most that lie wholly in the head
}

// load readies the automaton for a query, which is a form.
func (a *automaton) load(query string) {
	const before, after = MaxEdits, 2*MaxEdits + 1
	size := before + len(query) + after
	a.query, a.runes = slices.Grow(a.query[:0], size)[:size], 0
	for i := range a.query {
		a.query[i] = queryRune{symbol: endOfForm}
	}
	for ; query != ""; a.runes++ {
		n := symbolLen(query[0])
		a.query[before+a.runes] = queryRune{symbol: symbolOf(query[:n]), letter: byteSetOf(query[n-1])}
		query = query[n:]
	}
	a.index()
}

// reverse turns the query round.
func (a *automaton) reverse() {
	slices.Reverse(a.query[MaxEdits:][:a.runes])
	a.index()
}

func (a *automaton) index() {
	clear(a.ascii[:])
	var rest byteSet
	for i := MaxEdits + a.runes - 1; i >= 0; i-- {
		p := &a.query[i]
		rest |= p.letter
		if p.rest = rest; p.symbol < utf8.RuneSelf {
			a.ascii[p.symbol] |= 1 << i
		}
	}
}

// start sets the budget, and returns the state before any rune of a word.
func (a *automaton) start(b budget) state {
	a.budget = b
	inHead, pastHead := rowsBelow(b.headEdits), rowsBelow(b.edits)
	for c := range a.mayEdit {
		a.mayEdit[c] = inHead | pastHead&(band>>c<<c*column)
	}
	return state{rows: a.withSkips(1<<MaxEdits, a.editable(0))}
}

// editable returns the alignments that may spend an edit after some runes of the word.
func (a *automaton) editable(runes int) uint64 {
	return a.mayEdit[min(max(MaxEdits+a.head-runes, 0), bandWidth)]
}

// withSkips adds the alignments that pass over runes of the query.
func (a *automaton) withSkips(rows, editable uint64) uint64 {
	for range a.edits {
		rows |= rows & editable << extraInQuery
	}
	return rows
}

// columnsOf returns a bit for each symbol r in the band that starts at query[i].
func (a *automaton) columnsOf(r symbol, i int) (columns uint64) {
	if r < utf8.RuneSelf && i <= 64-bandWidth {
		return a.ascii[r] >> (i & 63) & band
	}
	for c, p := range a.query[i:][:bandWidth] {
		if p.symbol == r {
			columns |= 1 << c
		}
	}
	return columns
}

// step returns the state after one more rune of the word.
func (a *automaton) step(s state, r symbol) state {
	// Where r is the query's next rune, the one after that, and the one before.
	isNext := a.columnsOf(r, s.runes) * column
	isAfter, isBefore := isNext>>1, isNext<<1
	editable, editableNext := a.editable(s.runes), a.editable(s.runes+1)

	matched := s.rows & isNext
	replaced := s.rows & editable << replaceRune
	inserted := s.rows & editable << extraInWord
	swapped := s.swaps & isBefore
	// A swap that crosses the end of the head is not in it, so it starts a rune early.
	halfSwapped := s.rows & editableNext & isAfter << replaceRune

	return state{
		rows:  a.withSkips(matched|replaced|inserted|swapped, editableNext),
		swaps: halfSwapped,
		runes: s.runes + 1,
	}
}

// dead reports whether no word that starts this way can be accepted.
func (s state) dead() bool { return s.rows|s.swaps == 0 }

// accepts reports whether the runes so far align with the whole query.
func (a *automaton) accepts(s state) bool { return a.whole(s) != 0 }

// whole returns the alignments of s that have used the whole query.
func (a *automaton) whole(s state) uint64 {
	if c := a.runes - s.runes + MaxEdits; 0 <= c && c < bandWidth {
		return s.rows & (column << c)
	}
	return 0
}

// A partRune is the bytes of a rune that a search has read so far.
type partRune struct {
	symbol symbol
	bits   uint8
}

func (p partRune) with(c byte) partRune {
	return partRune{p.symbol | symbol(c)<<(p.bits%32), p.bits + 8}
}

func (p partRune) isWhole() bool { return int(p.bits) == 8*symbolLen(byte(p.symbol)) }

// nextBytes returns the bytes that can come next in the word. Where no edit may
// be spent, only a few can.
func (a *automaton) nextBytes(s state, part partRune) (set byteSet) {
	if s.rows&a.editable(s.runes) != 0 {
		return everyByte
	}
	startsSwap, endsSwap := s.rows&a.editable(s.runes+1)<<1, s.swaps>>1
	for live := s.rows | startsSwap | endsSwap; live != 0; live &= live - 1 {
		r := a.query[s.runes+int(uint(bits.TrailingZeros64(live))%rowBits)].symbol
		if shift := part.bits % 32; r&(1<<shift-1) == part.symbol {
			set |= byteSetOf(byte(r >> shift))
		}
	}
	return set
}

// A requirement is what the rest of a word needs, to be accepted.
type requirement struct {
	lengths lengthSet // the whole word has one of these
	letters byteSet   // the rest has these,
	spare   int       // but for this many
}

func (r requirement) allows(letters byteSet, lengths lengthSet) bool {
	return r.lengths&lengths != 0 && bits.OnesCount32(uint32(r.letters&^letters)) <= r.spare
}

// requirement holds for every alignment of s, since it takes the most hopeful.
func (a *automaton) requirement(s state) requirement {
	rows := s.rows | s.swaps | s.swaps<<1 // half a swap has read one rune ahead
	spare := a.edits - int(uint(bits.TrailingZeros64(rows))/rowBits)
	for range a.edits {
		rows |= rows<<replaceRune | rows<<extraInWord | rows<<extraInQuery
	}
	ends := uint16(rows >> (rowBits * a.edits & 63) & band) // the columns in which a word can end
	furthest := s.runes + bits.Len16(ends) - 1 - spare
	return requirement{
		lengths: lengthSet(bits.RotateLeft16(ends, -(a.runes + MaxEdits))),
		letters: a.query[furthest].rest,
		spare:   spare,
	}
}
