package bloom

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/bloom/internal/line"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/frame"
)

// A layer is one of the filters that make up a [Growing] or a [Window]. Keys go
// into the newest layer, and a lookup asks them all, so their error rates add up.
type layer struct {
	Filter               // its words are read and written atomically
	closes time.Duration // in a Window, when it stops taking keys

	_    [64]byte      // keeps lookups off the cache line that adds fight over
	keys atomic.Uint64 // those added, and any that were turned away
	_    [56]byte
}

// admit counts one more key, and reports whether the layer has room for it.
func (l *layer) admit() bool { return l.keys.Add(1) <= l.shape.Capacity }

// layers are in order from the newest. A list never changes once it is shared.
type layers []*layer

// A stack is what a [Growing] and a [Window] have in common. It never changes
// once it is shared: a new one takes its place.
type stack struct {
	layers  layers
	columns []line.Column // where each layer's first probes fall
}

func newStack(ls ...*layer) stack {
	s := stack{layers: ls}
	for _, l := range ls {
		rows, rowBytes := l.shape.Segments*l.shape.Rows, l.shape.Probes*bloomlayout.LineBytes
		s.columns = append(s.columns, line.Column{Words: l.bits.Words(), Rows: rows, RowBytes: rowBytes})
	}
	return s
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

func (ls layers) bytes() (n uint64) {
	for _, l := range ls {
		n += l.shape.Lines() * bloomlayout.LineBytes
	}
	return n
}

// measure adds the layers' keys and error rates to s.
func (ls layers) measure(s *Stats) {
	for _, l := range ls {
		own := l.Stats()
		s.EstimatedKeys += own.EstimatedKeys
		s.ErrorRate = min(s.ErrorRate+own.ErrorRate, 1)
	}
}

// maxLayers is as many as a lookup can ask. A Growing reaches MaxBytes with fewer than half as many.
const maxLayers = line.MaxColumns

// encode writes n and p, and then the layers.
func (ls layers) encode(out *frame.Writer, n uint64, p float64) {
	out.Uint64s([]uint64{n, math.Float64bits(p), uint64(len(ls))})
	for _, l := range ls {
		l.encode(out)
		// Read last, so that it covers every key whose bits were saved.
		out.Uint64s([]uint64{min(l.keys.Load(), l.shape.Capacity)})
	}
}

func decodeLayers(in *frame.Reader) (ls layers, n uint64, p float64, err error) {
	var head [3]uint64
	in.Uint64s(head[:])
	n, p = head[0], math.Float64frombits(head[1])
	if err := checkLayered(n, p); err != nil {
		in.Corruptf("%v", err)
	} else if head[2] == 0 || head[2] > maxLayers {
		in.Corruptf("it has %d layers", head[2])
	}
	for in.Err() == nil && uint64(len(ls)) < head[2] {
		f, err := decodeFilter(in)
		if err != nil {
			return nil, 0, 0, err
		}
		var keys [1]uint64
		in.Uint64s(keys[:])
		// The next layer is sized from these, so a capacity must be paid for in bytes.
		if keys[0] > f.shape.Capacity || f.shape.Capacity/uint64(f.bits.Len()) > 1 {
			in.Corruptf("a layer of the shape %+v has %d keys", f.shape, keys[0])
		}
		l := &layer{Filter: *f}
		l.keys.Store(keys[0])
		ls = append(ls, l)
	}
	return ls, n, p, in.Err()
}

// minLayeredRate leaves each layer's share of the error rate above MinRate.
const minLayeredRate = 1e-20

func checkLayered(n uint64, p float64) error {
	switch {
	case n == 0:
		return errors.New("capacity 0 is less than 1")
	case !(p >= minLayeredRate && p < 1): // written this way to catch NaN
		return fmt.Errorf("error rate %v is outside [%v, 1)", p, minLayeredRate)
	}
	return nil
}

// A lookup pays for a second probe in any layer that has the first, so a layer
// may be this many times the size of a classic filter to do without one.
const layerOverhead = 1.2

// makeLayer returns an empty layer for n keys at the error rate p.
func makeLayer(n uint64, p float64, maxBytes uint64) (*layer, error) {
	shape, err := bloomlayout.SizeWithin(n, p, layerOverhead)
	if err != nil {
		return nil, err
	}
	if size := shape.Lines() * bloomlayout.LineBytes; size > maxBytes {
		return nil, fmt.Errorf("a layer of %d bytes is larger than the limit of %d", size, maxBytes)
	}
	words, err := allocate(shape.Lines())
	if err != nil {
		return nil, err
	}
	return &layer{Filter: *newFilter(shape, words)}, nil
}

// emptied returns an empty layer of the same shape.
func (l *layer) emptied() *layer {
	return &layer{Filter: *newFilter(l.shape, makeWords(len(l.bits.Words())))}
}
