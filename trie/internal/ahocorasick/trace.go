package ahocorasick

import (
	"slices"

	"github.com/sysalgo/sysalgo/trie/internal/teddy"
)

// Each step of an automaton waits for the one before, so a single run leaves
// the processor mostly idle. A trace cuts the text into lanes and steps through
// them together, so that their waits overlap.
//
// A state depends on no more text than the longest pattern. So each lane takes a
// run-up: it starts from the root, that far into the next lane, and is exact by
// the time that it reaches its own. The next lane passes there later, and writes
// the right states over those of the run-up.
//
//	text     |  lane 0  |  lane 1  |  lane 2  | lookahead
//	lane 0   <----------~~~
//	lane 1              <----------~~~                 ~ is the run-up
//	lane 2                         <----------~~~
const minLanes, maxLanes = 4, 24

// A tile is a block in eight lanes of a fixed length, whose states fit in
// registers. That is faster while the table is small enough to stay in the cache.
const (
	// BlockLen is the number of positions that are traced fastest.
	BlockLen = 8 * tileLane
	// BlockCap is the capacity that a text needs for that speed.
	BlockCap = BlockLen + tileLane

	tileLane     = 512
	minTileFill  = BlockLen * 3 / 4 // a tile costs the same however little of it is wanted
	maxTileTable = 1 << 20          // entries
)

// A Trace tells where patterns start in a block. The zero Trace is ready to use.
type Trace struct {
	Starts  []uint32 // in increasing order
	states  []uint32 // flagged, and right at least where patterns start
	backoff backoff
}

// Trace fills t for the first n positions of text. After them, the text must
// either run on for the length of the longest pattern, or end.
func (a *Automaton) Trace(t *Trace, text []byte, n int) {
	t.states = resized(t.states, max(len(text)+1, BlockCap))
	lanes := min(maxLanes, len(text)/(2*a.Longest))
	// Without vectors, the prefilter is faster than one lane but not than several.
	if a.filter != nil && (teddy.Vectorized() || lanes < minLanes) && a.trySkipping(t, text, n) {
		return
	}
	switch {
	case a.fitsTile(text, n):
		a.traceTile((*[BlockCap]uint32)(t.states), (*[BlockCap]byte)(text[:BlockCap]))
	case lanes >= minLanes:
		a.traceLanes(t.states, text, lanes)
	default:
		a.traceAlone(t.states, text)
	}
	t.Starts = withMatch(t.Starts, t.states[:n])
}

// LongestAt returns the longest pattern that starts at a position of t.
func (a *Automaton) LongestAt(t *Trace, at uint32) ID { return a.found[t.states[at]&^hasMatch] }

// traceAlone is the plain way, in one lane.
func (a *Automaton) traceAlone(states []uint32, text []byte) {
	s := uint32(root)
	for i, c := range slices.Backward(text) {
		s = a.step(s, a.classes[c])
		states[i] = s
	}
}

// traceLanes keeps no state in hand: the step at i goes on from states[i+1],
// which the same lane wrote in the round before.
func (a *Automaton) traceLanes(states []uint32, text []byte, lanes int) {
	laneLen := (len(text)-a.Longest)/lanes + 1
	rounds := laneLen + a.Longest
	for runUp := rounds; runUp < len(text); runUp += laneLen {
		states[runUp] = root
	}
	states[len(text)] = root // where the last lane starts

	for first := rounds - 1; first >= 0; first-- { // where lane 0 steps in this round
		last := first + (lanes-1)*laneLen
		round := text[:min(len(text), last+1)]
		for i := first; i < len(round); i += laneLen {
			if i = a.stepByTable(states, round, i, laneLen); i < len(round) {
				states[i] = a.step(states[i+1], a.classes[round[i]]) // a deep state
			}
		}
	}
}

// stepByTable takes a step at text[i], text[i+stride] and so on, until it meets
// the end or a state that has no row in the table. It returns where it stopped.
// On its own, this loop has the registers to itself.
//
//go:noinline
func (a *Automaton) stepByTable(states []uint32, text []byte, i, stride int) int {
	table, columns := a.table, a.columns
	from, to := states[1:][:len(text)], states[:len(text)]
	for ; uint(i) < uint(len(text)); i += stride { // unsigned, which spares the bounds checks
		entry := uint64(from[i]&^hasMatch)*columns + uint64(a.classes[text[i]])
		if entry >= uint64(len(table)) {
			break
		}
		to[i] = table[entry]
	}
	return i
}

// fitsTile reports whether traceTile is right for the text, and is the faster way.
// A tile reads whatever lies in the text's spare capacity, so the lookahead must
// be whole: then none of that can reach the first n states.
func (a *Automaton) fitsTile(text []byte, n int) bool {
	return minTileFill <= n && n <= BlockLen && n+a.Longest <= len(text) && cap(text) >= BlockCap &&
		a.Longest <= tileLane && a.isDFA() && len(a.table) <= maxTileTable
}

// traceTile is traceLanes for a DFA and eight lanes of a fixed length.
func (a *Automaton) traceTile(states *[BlockCap]uint32, text *[BlockCap]byte) {
	var s0, s1, s2, s3, s4, s5, s6, s7 uint32 // each at the root
	table, columns := a.table, uint32(a.columns)
	step := func(s uint32, i uint) uint32 {
		s = table[(s&^hasMatch)*columns+uint32(a.classes[text[i]])]
		states[i] = s
		return s
	}
	for first := tileLane + a.Longest - 1; first >= 0; first-- {
		i := uint(first) % (2 * tileLane) // the same number, in a form that spares the bounds checks
		s0 = step(s0, i)
		s1 = step(s1, i+tileLane)
		s2 = step(s2, i+2*tileLane)
		s3 = step(s3, i+3*tileLane)
		s4 = step(s4, i+4*tileLane)
		s5 = step(s5, i+5*tileLane)
		s6 = step(s6, i+6*tileLane)
		s7 = step(s7, i+7*tileLane)
	}
}

// withMatch returns the positions of the states that have a match, and reuses
// the memory of found.
func withMatch(found, states []uint32) []uint32 {
	found = resized(found, len(states))
	count := uint32(0)
	for at := 0; at < len(states); at += 8 {
		s := states[at:min(at+8, len(states))]
		if len(s) == 8 && (s[0]|s[1]|s[2]|s[3]|s[4]|s[5]|s[6]|s[7])&hasMatch == 0 {
			continue
		}
		for i, state := range s {
			found[count] = uint32(at + i)
			count += state / hasMatch // 0 or 1, without a jump
		}
	}
	return found[:count]
}

// resized returns a slice of n elements, whose values do not matter.
func resized(s []uint32, n int) []uint32 { return slices.Grow(s[:0], n)[:n] }
