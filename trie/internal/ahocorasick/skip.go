package ahocorasick

import (
	"slices"

	"github.com/sysalgo/sysalgo/trie/internal/teddy"
)

// In its root state the automaton has no match under way, so it may skip to the
// next place where the prefilter says that a pattern may end. That pays only while
// such places are rare, because the steps between skips are taken in one lane.
const (
	// Costs are counted in those steps.
	skipCost     = 4 // a call of the prefilter
	bytesPerStep = 3 // what lanes trace in the time of one
	// A block may run over budget by this share of its length, since matches come in clusters.
	slackShare = 16

	// After the prefilter has failed on a block, it rests for restBlocks times as
	// much text. Further failures double the rest, up to maxRest bytes.
	restBlocks, maxRest = 4, 32 * BlockLen
)

// A backoff says when to try a prefilter again. It lasts from one search to the
// next, so that it also serves a text that is searched a line at a time.
type backoff struct {
	filter     *teddy.Filter
	rest, left int // the bytes of the latest rest, and those still to pass
}

// trySkipping fills t by way of the prefilter, and returns false if that does not pay.
func (a *Automaton) trySkipping(t *Trace, text []byte, n int) bool {
	b := &t.backoff
	if b.filter != a.filter {
		*b = backoff{filter: a.filter}
	}
	switch {
	case b.left > 0:
		b.left -= n
	case a.traceSkipping(t, text, n):
		b.rest = max(0, b.rest-n)
		return true
	default:
		b.rest = min(2*b.rest+restBlocks*n, maxRest)
		b.left = b.rest
	}
	return false
}

// traceSkipping sets the states only where patterns start. It gives up once it has
// cost more than lanes would have for the same text.
func (a *Automaton) traceSkipping(t *Trace, text []byte, n int) bool {
	t.Starts = t.Starts[:0]
	cost := -(len(text)/slackShare + a.Longest + skipCost)
	for at := a.filter.Last(text); at > 0; at = a.filter.Last(text[:at]) {
		cost += skipCost
		for s := uint32(root); at > 0; {
			at--
			if s = a.step(s, a.classes[text[at]]); s == root {
				break
			}
			if s&hasMatch != 0 && at < n {
				t.states[at], t.Starts = s, append(t.Starts, uint32(at))
			}
			if cost++; cost*bytesPerStep > len(text)-at {
				return false
			}
		}
		if cost*bytesPerStep > len(text)-at {
			return false
		}
	}
	slices.Reverse(t.Starts)
	return true
}
