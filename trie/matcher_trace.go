package trie

import "slices"

// Each step of an automaton waits for the one before, so a single run leaves
// the processor mostly idle. A trace cuts the text into lanes and steps through
// them together, so that their waits overlap.
//
// A state depends on no more text than the longest pattern. So each lane starts
// from the root, that far into the next lane, and is exact by the time that it
// reaches its own. The next lane passes there later and writes the right states.
const (
	minLanes, maxLanes = 4, 24

	// A tile is a whole block in eight lanes, whose states fit in registers. That
	// is faster while the table is small enough to stay in the cache.
	tileLane     = lastMatchBlock / 8
	tileLen      = lastMatchBlock + tileLane
	maxTileTable = 1 << 20 // entries
)

// trace returns the flagged states at the first n bytes of text, and reuses the
// memory of states. The text runs on, if it can, for the length of the longest
// pattern, and its capacity is at least tileLen.
func (a *automaton) trace(states []uint32, text []byte, n, longest int) []uint32 {
	states = resized(states, max(len(text)+1, tileLen))
	switch lanes := min(maxLanes, len(text)/(2*longest)); {
	case n == lastMatchBlock && longest <= min(tileLane, len(text)-n) && a.isDFA() && len(a.table) <= maxTileTable:
		a.traceTile((*[tileLen]uint32)(states), (*[tileLen]byte)(text[:tileLen]), longest)
	case lanes >= minLanes:
		a.traceLanes(states, text, lanes, longest)
	default:
		var s uint32
		for i, c := range slices.Backward(text) {
			s = a.step(s, a.classes[c])
			states[i] = s
		}
	}
	return states[:n]
}

// traceLanes keeps no state in hand: each step reads the one that its lane wrote last.
func (a *automaton) traceLanes(states []uint32, text []byte, lanes, longest int) {
	stride := (len(text)-longest)/lanes + 1
	for i := stride + longest; i < len(text); i += stride {
		states[i] = 0
	}
	states[len(text)] = 0
	for first := stride + longest - 1; first >= 0; first-- {
		end := min(len(text), first+(lanes-1)*stride+1)
		for i := first; i < end; i += stride {
			if i = a.stepLanes(states, text[:end], i, stride); i < end {
				states[i] = a.step(states[i+1], a.classes[text[i]])
			}
		}
	}
}

// stepLanes takes a step at text[i], text[i+stride] and so on, until it meets
// the end or a state that has no row in the table. It returns where it stopped.
// On its own, this loop has the registers to itself.
//
//go:noinline
func (a *automaton) stepLanes(states []uint32, text []byte, i, stride int) int {
	table, columns := a.table, a.columns
	from, to := states[1:][:len(text)], states[:len(text)]
	for ; uint(i) < uint(len(text)); i += stride {
		entry := uint64(from[i]&^hasMatch)*columns + uint64(a.classes[text[i]])
		if entry >= uint64(len(table)) {
			break
		}
		to[i] = table[entry]
	}
	return i
}

// traceTile is traceLanes for a DFA and a whole block.
func (a *automaton) traceTile(states *[tileLen]uint32, text *[tileLen]byte, longest int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 uint32
	table, columns := a.table, uint32(a.columns)
	step := func(s uint32, i uint) uint32 {
		s = table[(s&^hasMatch)*columns+uint32(a.classes[text[i]])]
		states[i] = s
		return s
	}
	for i := uint(tileLane + longest - 1); i < 2*tileLane; i-- { // until i wraps round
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
