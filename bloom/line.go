package bloom

import (
	"sync/atomic"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// A line is one cache line of a filter. The eight bytes of a probe's bits each
// choose a bit of one word.
//
// The functions here are unrolled and free of branches, so that the processor
// can start on the next key during a miss. Some have a twin in assembly.
type line [bloomlayout.LineWords]uint64

// A probe is a line, and the bits of it that belong to a key.
type probe struct {
	line *line
	bits uint64
}

// hasPlain reports whether all eight bits are set.
func hasPlain(l *line, bits uint64) bool {
	at := func(word int) uint64 { return l[word] >> bloomlayout.Bit(bits, word) }
	return at(0)&at(1)&at(2)&at(3)&at(4)&at(5)&at(6)&at(7)&1 != 0
}

// setPlain sets all eight bits, and reports whether any was clear.
func setPlain(l *line, bits uint64) bool {
	at := func(word int) (changed uint64) {
		old := l[word]
		l[word] = old | 1<<bloomlayout.Bit(bits, word)
		return old ^ l[word]
	}
	return at(0)|at(1)|at(2)|at(3)|at(4)|at(5)|at(6)|at(7) != 0
}

// hasAtomic is hasPlain for a line that other goroutines may be setting.
func hasAtomic(l *line, bits uint64) bool {
	at := func(word int) uint64 { return atomic.LoadUint64(&l[word]) >> bloomlayout.Bit(bits, word) }
	return at(0)&at(1)&at(2)&at(3)&at(4)&at(5)&at(6)&at(7)&1 != 0
}

// setAtomic sets all eight bits of a line that other goroutines may be using.
func setAtomic(l *line, bits uint64) {
	for word := range l {
		atomic.OrUint64(&l[word], 1<<bloomlayout.Bit(bits, word))
	}
}

// hasEachPlain calls hasPlain on each probe. There must be room for the answers.
func hasEachPlain(probes []probe, found []bool) {
	for i, p := range probes {
		found[i] = hasPlain(p.line, p.bits)
	}
}

// setEachPlain calls setPlain on each probe in turn. There must be room for the answers.
func setEachPlain(probes []probe, changed []bool) {
	for i, p := range probes {
		changed[i] = setPlain(p.line, p.bits)
	}
}
