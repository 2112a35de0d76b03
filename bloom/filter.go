package bloom

import (
	"errors"
	"fmt"

	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/bloom/internal/line"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

const (
	// MaxBytes is the size of the largest filter: 256 GiB. On a 32-bit machine
	// a filter must also be under 512 MiB.
	MaxBytes int64 = 1 << 38

	// MinRate is the lowest error rate that a filter can promise.
	MinRate = 1e-24
)

var errZero = errors.New("bloom: the zero filter has no bits; make one with New, NewSync, NewGrowing or NewWindow")

// A Filter is a set of keys that can wrongly report a key present, but never
// wrongly absent.
//
// Make one with [New] or [Read], or load into the zero Filter. Like a nil
// map, the zero Filter is empty, and adding to it panics.
// Goroutines may read a Filter together, but a writer needs it to itself.
type Filter struct {
	shape bloomlayout.Shape
	bits  bitset.BitSet
}

func newFilter(shape bloomlayout.Shape, words []uint64) *Filter {
	return &Filter{shape: shape, bits: *bitset.From(words)}
}

// New returns an empty filter whose error rate is at most p while it holds at
// most n keys. An n of 0 counts as 1. It takes all its memory at once. It fails
// if p is not in [MinRate, 1), or if the filter exceeds [MaxBytes]. On Unix it
// also fails if the system refuses that much memory.
//
// The rate of a small filter depends on how its keys fall. At the worst sizes, a few
// filters in a thousand end above p, and [Filter.Stats] reports those as Full.
func New(n uint64, p float64) (*Filter, error) {
	shape, err := bloomlayout.Size(max(n, 1), p)
	if err != nil {
		return nil, fmt.Errorf("bloom: %w", err)
	}
	words, err := allocate[uint64](shape.Words())
	if err != nil {
		return nil, fmt.Errorf("bloom: %d keys at error rate %v: %w", n, p, err)
	}
	return newFilter(shape, words), nil
}

func checkRate(p, lowest float64) error {
	if !(p >= lowest && p < 1) { // written this way to catch NaN
		return fmt.Errorf("error rate %v is outside [%v, 1)", p, lowest)
	}
	return nil
}

// Add adds key, and reports whether it was absent before. True is always right.
// False is wrong at the filter's error rate. It costs one hash and one cache
// miss for each line that the key touches, and allocates nothing.
func (f *Filter) Add(key []byte) (isNew bool) {
	h1, h2 := murmur.Sum(key)
	if f.shape.Probes == 1 {
		return line.Set(f.line(f.shape.OnlyLine(h1)), h2)
	}
	f.mustHaveBits()
	p := f.shape.First(h1, h2)
	for range f.shape.Probes - 1 {
		isNew = line.Set(f.line(p.Line), p.Bits) || isNew
		p = f.shape.Next(p)
	}
	return line.Set(f.line(p.Line), p.Bits) || isNew
}

// AddString is [Filter.Add] for a string.
func (f *Filter) AddString(key string) (isNew bool) { return f.Add(murmur.Bytes(key)) }

// Contains reports whether key was probably added. False is always right.
// It costs no more than [Filter.Add].
func (f *Filter) Contains(key []byte) bool {
	h1, h2 := murmur.Sum(key)
	if f.shape.Probes == 1 {
		return line.Has(f.line(f.shape.OnlyLine(h1)), h2)
	}
	if f.isZero() {
		return false
	}
	p := f.shape.First(h1, h2)
	for range f.shape.Probes - 1 {
		if !line.Has(f.line(p.Line), p.Bits) {
			return false
		}
		p = f.shape.Next(p)
	}
	return line.Has(f.line(p.Line), p.Bits)
}

// ContainsString is [Filter.Contains] for a string.
func (f *Filter) ContainsString(key string) bool { return f.Contains(murmur.Bytes(key)) }

// Union adds every key of g to f, in time proportional to their size. The two
// must have been made with the same n and p. The error rate holds while they
// have at most n distinct keys between them.
func (f *Filter) Union(g *Filter) error {
	if err := f.checkUnion(g); err != nil {
		return err
	}
	f.bits.InPlaceUnion(&g.bits)
	return nil
}

func (f *Filter) checkUnion(g *Filter) error {
	if g == nil {
		return errors.New("bloom: union with a nil filter")
	}
	if f.shape != g.shape {
		return fmt.Errorf("bloom: union of different shapes, %+v and %+v", f.shape, g.shape)
	}
	return nil
}

// Clone returns an independent copy, in time proportional to the size.
func (f *Filter) Clone() *Filter {
	words := makeArray[uint64](len(f.bits.Words()))
	copy(words, f.bits.Words())
	return newFilter(f.shape, words)
}

// Clear removes every key, in time proportional to the size. It keeps the memory.
func (f *Filter) Clear() { f.bits.ClearAll() }

func (f *Filter) line(i uint64) *line.Line {
	i *= bloomlayout.LineWords
	return (*line.Line)(f.bits.Words()[i : i+bloomlayout.LineWords : i+bloomlayout.LineWords])
}

func (f *Filter) isZero() bool { return f.shape.Probes == 0 }

func (f *Filter) mustHaveBits() {
	if f.isZero() {
		panic(errZero)
	}
}
