package bloom

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/bloom/internal/line"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/frame"
)

const (
	// maxLayers is as many as a lookup can ask. A Growing reaches MaxBytes with fewer than half.
	maxLayers = line.MaxColumns
	// A layer for fewer keys would be mostly rounding.
	minLayerKeys = 100
	// minLayeredRate leaves each layer's share of the error rate above MinRate.
	minLayeredRate = 1e-20
	// A lookup pays for a second probe in any layer that has the first, so a layer
	// may be this many times the size of a classic filter to do without one.
	layerOverhead = 1.2
)

// maxStackBytes is MaxBytes, except in tests.
var maxStackBytes = uint64(MaxBytes)

// A layer is one of the filters that make up a [Growing] or a [Window]. Keys go
// into the newest layer, and a lookup asks them all, so their error rates add up.
type layer struct {
	Filter               // its words are read and written atomically
	closes time.Duration // in a Window, when it stops taking keys

	_    [64]byte      // keeps lookups off the cache line that adds fight over
	keys atomic.Uint64 // those added, and any that were turned away
	_    [56]byte
}

// makeLayer returns an empty layer for n keys at the error rate p.
func makeLayer(n uint64, p float64, maxBytes uint64) (*layer, error) {
	shape, err := bloomlayout.SizeWithin(n, p, layerOverhead)
	if err != nil {
		return nil, err
	}
	if size := 8 * shape.Words(); size > maxBytes {
		return nil, fmt.Errorf("a layer of %d bytes is larger than the limit of %d", size, maxBytes)
	}
	words, err := allocate[uint64](shape.Words())
	if err != nil {
		return nil, err
	}
	return &layer{Filter: *newFilter(shape, words)}, nil
}

// admit counts one more key, and reports whether the layer has room for it.
func (l *layer) admit() bool { return l.keys.Add(1) <= l.shape.Capacity }

// layers are in order from the newest.
type layers []*layer

// size returns the keys that the layers have room for, and the bytes that they take.
func (ls layers) size() (keys, bytes uint64) {
	for _, l := range ls {
		keys += l.shape.Capacity
		bytes += 8 * l.shape.Words()
	}
	return keys, bytes
}

// A stack is the state that a [Growing] and a [Window] have in common.
type stack struct {
	n       uint64  // as given to the constructor
	p       float64 // likewise
	layers  layers
	columns []line.Column // where each layer's first probes fall
	full    bool          // it needed another layer, and could not have one
}

// with returns a stack of the same settings that has the given layers.
func (s stack) with(ls ...*layer) stack {
	next := stack{n: s.n, p: s.p, layers: ls}
	for _, l := range ls {
		rows, rowBytes := l.shape.Segments*l.shape.Rows, l.shape.Probes*bloomlayout.LineBytes
		next.columns = append(next.columns, line.Column{Words: l.bits.Words(), Rows: rows, RowBytes: rowBytes})
	}
	return next
}

// grown returns s with a new layer for n keys at the error rate p, which closes
// when the newest does. If that would take s past the limits, it marks s as full.
func (s stack) grown(n uint64, p float64) stack {
	_, used := s.layers.size()
	l, err := makeLayer(n, p, maxStackBytes-min(used, maxStackBytes))
	if s.full = err != nil || len(s.layers) >= maxLayers; s.full {
		return s
	}
	l.closes = s.layers[0].closes
	return s.with(slices.Concat(layers{l}, s.layers)...)
}

// firstLayer returns an empty layer of the shape that the stack began with, which
// is that of its oldest.
func (s *stack) firstLayer(closes time.Duration) *layer {
	shape := s.layers[len(s.layers)-1].shape
	return &layer{Filter: *newFilter(shape, makeArray[uint64](int(shape.Words()))), closes: closes}
}

// find returns the newest layer that seems to hold a key, or nil.
func (s *stack) find(h hash) *layer {
	for set := line.Candidates(s.columns, h.h1, h.h2); set != 0; set &= set - 1 {
		if l := s.layers[bits.TrailingZeros64(set)]; l.shape.Probes == 1 || l.containsShared(h) {
			return l
		}
	}
	return nil
}

// stats measures the stack, of which only the given layers answer lookups.
func (s *stack) stats(answering layers) Stats {
	_, bytes := s.layers.size()
	stats := Stats{Bits: 8 * bytes, Capacity: s.n, TargetRate: s.p}
	for _, l := range answering {
		own := l.Stats()
		stats.EstimatedKeys += own.EstimatedKeys
		stats.ErrorRate = min(stats.ErrorRate+own.ErrorRate, 1)
	}
	stats.Full = s.full && len(answering) > 0 || stats.ErrorRate > s.p
	return stats
}

func (s *stack) encode(out *frame.Writer) {
	if len(s.layers) == 0 {
		out.Fail(frame.ErrZero)
		return
	}
	_, bytes := s.layers.size()
	out.Grow(int(bytes) + 64*(len(s.layers)+1))
	out.Uint64s([]uint64{s.n, math.Float64bits(s.p), uint64(len(s.layers))})
	for _, l := range s.layers {
		l.encode(out)
		// Read last, so that it covers every key whose bits were saved.
		out.Uint64s([]uint64{min(l.keys.Load(), l.shape.Capacity)})
	}
}

func decodeStack(in *frame.Reader) stack {
	var head [3]uint64
	in.Uint64s(head[:])
	s, count := stack{n: head[0], p: math.Float64frombits(head[1])}, head[2]
	if s.n == 0 || checkRate(s.p, minLayeredRate) != nil || count == 0 || count > maxLayers {
		in.Corruptf("no filter has %d layers for %d keys at error rate %v", count, s.n, s.p)
	}
	var ls layers
	for in.Err() == nil && uint64(len(ls)) < count {
		l := &layer{Filter: *decodeFilter(in)}
		var keys [1]uint64
		in.Uint64s(keys[:])
		// The next layer is sized from these, so a capacity must be paid for in bytes.
		if keys[0] > l.shape.Capacity || l.shape.Capacity/2 >= uint64(l.bits.Len()) {
			in.Corruptf("a layer of the shape %+v has %d keys", l.shape, keys[0])
		}
		l.keys.Store(keys[0])
		ls = append(ls, l)
	}
	return s.with(ls...)
}
