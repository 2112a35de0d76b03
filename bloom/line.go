package bloom

import (
	"sync/atomic"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// A line is one cache line of a filter. The methods take a probe's bits, whose
// eight bytes each choose a bit of one word. They are unrolled and free of
// branches, so that the processor can start on the next key during a miss.
type line [bloomlayout.LineWords]uint64

func mask(bits uint64, word int) uint64 { return 1 << bloomlayout.Bit(bits, word) }

// hasPlain reports whether all eight bits are set.
func (l *line) hasPlain(bits uint64) bool {
	return (l[0]>>(bits&63))&(l[1]>>(bits>>8&63))&(l[2]>>(bits>>16&63))&(l[3]>>(bits>>24&63))&
		(l[4]>>(bits>>32&63))&(l[5]>>(bits>>40&63))&(l[6]>>(bits>>48&63))&(l[7]>>(bits>>56&63))&1 != 0
}

// setPlain sets all eight bits, and reports whether any was clear.
func (l *line) setPlain(bits uint64) bool {
	return l.setOne(bits, 0)|l.setOne(bits, 1)|l.setOne(bits, 2)|l.setOne(bits, 3)|
		l.setOne(bits, 4)|l.setOne(bits, 5)|l.setOne(bits, 6)|l.setOne(bits, 7) != 0
}

func (l *line) setOne(bits uint64, word int) (changed uint64) {
	old := l[word]
	l[word] = old | mask(bits, word)
	return old ^ l[word]
}

// hasAtomic is has for a line that other goroutines may be setting.
func (l *line) hasAtomic(bits uint64) bool {
	return l.loadOne(bits, 0)&l.loadOne(bits, 1)&l.loadOne(bits, 2)&l.loadOne(bits, 3)&
		l.loadOne(bits, 4)&l.loadOne(bits, 5)&l.loadOne(bits, 6)&l.loadOne(bits, 7)&1 != 0
}

func (l *line) loadOne(bits uint64, word int) uint64 {
	return atomic.LoadUint64(&l[word]) >> bloomlayout.Bit(bits, word)
}

// setAtomic sets all eight bits of a line that other goroutines may be using.
func (l *line) setAtomic(bits uint64) {
	for word := range l {
		atomic.OrUint64(&l[word], mask(bits, word))
	}
}
