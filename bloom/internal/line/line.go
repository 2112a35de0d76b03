// Package line tests and sets a key's bits in one cache line of a Bloom filter.
//
// A line is eight 64-bit words, and a key has one bit in each of them. Those
// eight bits are named by one uint64, called bits here: the low six bits of its
// byte i are the number of the key's bit in word i.
//
//	bits   byte 0 = 2   byte 1 = 63   ...   byte 7 = 0
//	line   word 0       word 1        ...   word 7
//	       0…00100      10000…0             0…00001
//
// So the eight tests need no branch, and the processor can start on the next key
// while it waits for a line. With AVX2 they are two vector shifts. Which lines a
// key touches is decided by package bloomlayout.
//
// Functions whose names end in Shared, and [Candidates], may be used while other
// goroutines call [SetShared]. The rest need the line to themselves if it changes.
package line

import (
	"math/bits"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// A Line is one cache line of a filter.
type Line [bloomlayout.LineWords]uint64

// A Probe is a line, and the bits of it that belong to a key.
type Probe struct {
	Line *Line
	Bits uint64
}

// A Column is the lines among which a filter's first probes fall: Words holds
// Rows rows of RowBytes bytes, and each row starts with one of those lines.
type Column struct {
	Words          []uint64
	Rows, RowBytes uint64
}

// MaxColumns is the most columns that [Candidates] can report on.
const MaxColumns = 64

// SetShared sets all eight bits.
func SetShared(l *Line, bits uint64) {
	for word := range l {
		atomic.OrUint64(&l[word], 1<<bloomlayout.Bit(bits, word))
	}
}

// CountShared returns the number of set bits, and the chance that a random key
// finds all eight of its bits set.
func CountShared(l *Line) (ones uint64, chance float64) {
	patterns := uint64(1)
	for word := range l {
		n := uint64(bits.OnesCount64(atomic.LoadUint64(&l[word])))
		ones += n
		patterns *= n
	}
	return ones, float64(patterns) / (1 << (6 * bloomlayout.LineWords))
}

// The functions below are the plain Go twins of those in line_amd64.go.

func hasPlain(l *Line, bits uint64) bool {
	at := func(word int) uint64 { return l[word] >> bloomlayout.Bit(bits, word) }
	return at(0)&at(1)&at(2)&at(3)&at(4)&at(5)&at(6)&at(7)&1 != 0
}

func hasSharedPlain(l *Line, bits uint64) bool {
	at := func(word int) uint64 { return atomic.LoadUint64(&l[word]) >> bloomlayout.Bit(bits, word) }
	return at(0)&at(1)&at(2)&at(3)&at(4)&at(5)&at(6)&at(7)&1 != 0
}

func setPlain(l *Line, bits uint64) bool {
	at := func(word int) (changed uint64) {
		old := l[word]
		l[word] = old | 1<<bloomlayout.Bit(bits, word)
		return old ^ l[word]
	}
	return at(0)|at(1)|at(2)|at(3)|at(4)|at(5)|at(6)|at(7) != 0
}

func candidatesPlain(columns []Column, h1, h2 uint64) (set uint64) {
	for i, c := range columns {
		if row, _ := bits.Mul64(h1, c.Rows); hasSharedPlain((*Line)(c.Words[row*c.RowBytes/8:]), h2) {
			set |= 1 << i
		}
	}
	return set
}
