package bloom

import (
	"fmt"
	"io"
	"math"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A Growing is a filter for when the number of keys is not known. Each time it
// fills, it adds a layer that a little more than doubles its room. Its error
// rate stays at most p at any size, for about twice the bits of a [Filter] that
// was told the size.
//
// It stops growing if the next layer would take it past [MaxBytes], or if the
// system refuses the memory. It then still finds every key, but errs more and
// more often, and [Growing.Stats] reports Full.
//
// Goroutines may share a Growing. Lookups take no lock. When several goroutines
// add one key, at most one is told that it is new.
//
// Make one with [NewGrowing], or load into the zero Growing. Like a nil map, the
// zero Growing is empty, and adding to it panics. A Growing must not be copied.
type Growing struct {
	byPointer
	shared[stack]
}

// The room in all the layers grows by this factor: tenfold in three steps.
// It is a little over, so a round multiple of the guess fits without another.
const growthFactor = 2.17

// rateShare returns the share of the error rate that layer i may use. The shares
// add up to 1. They peak at the fourth and fifth layers and fall slowly, since
// the late layers hold most of the keys and a halved share costs 1.6 bits a key.
func rateShare(i int) float64 {
	const r = 0.8
	return float64(i+1) * math.Pow(r, float64(i)) * (1 - r) * (1 - r)
}

// NewGrowing returns an empty filter whose error rate is at most p, however many
// keys it is given. n is a first guess at their number: a low one costs a few
// more layers to look in, and a high one costs memory. It fails as [New] does,
// and if p is below 1e-20.
func NewGrowing(n uint64, p float64) (*Growing, error) {
	if err := checkRate(p, minLayeredRate); err != nil {
		return nil, fmt.Errorf("bloom: %w", err)
	}
	n = max(n, 1)
	room := n
	for scaled := float64(n); room < minLayerKeys; room = uint64(scaled) {
		scaled *= growthFactor
	}
	first, err := makeLayer(room, p*rateShare(0), maxStackBytes)
	if err != nil {
		return nil, fmt.Errorf("bloom: a growing filter for %d keys at error rate %v: %w", n, p, err)
	}
	g := new(Growing)
	g.state.Store(new(stack{n: n, p: p}.with(first)))
	return g, nil
}

// Add adds key, and reports whether it was absent before. True is always right.
// False is wrong at the filter's error rate. A key that seems present takes no
// room and no lock. Now and then an Add allocates a layer, and others wait for it.
func (g *Growing) Add(key []byte) (isNew bool) {
	h := hashOf(key)
	if g.load().find(h) != nil {
		return false
	}
	lock := g.lockOf(h)
	lock.Lock()
	defer lock.Unlock()
	s := g.load()
	if len(s.layers) == 0 {
		panic(errZero)
	}
	if s.find(h) != nil {
		return false
	}
	for !s.layers[0].admit() && !s.full {
		s = g.advance(s, nextGrowth)
	}
	s.layers[0].addShared(h)
	return true
}

// nextGrowth returns the state that follows one whose newest layer has no room.
func nextGrowth(s stack) stack {
	room, _ := s.layers.size()
	more := uint64(math.Ceil(float64(room) * (growthFactor - 1)))
	return s.grown(more, s.p*rateShare(len(s.layers)))
}

// AddString is [Growing.Add] for a string.
func (g *Growing) AddString(key string) (isNew bool) { return g.Add(murmur.Bytes(key)) }

// Contains reports whether key was probably added. False is always right. It
// costs one hash and about a cache miss for each layer, and allocates nothing.
func (g *Growing) Contains(key []byte) bool {
	h := hashOf(key)
	return g.load().find(h) != nil
}

// ContainsString is [Growing.Contains] for a string.
func (g *Growing) ContainsString(key string) bool { return g.Contains(murmur.Bytes(key)) }

// Clear removes every key in one step, and goes back to the first size.
func (g *Growing) Clear() {
	g.betweenAdds(func() {
		if s := g.load(); len(s.layers) > 0 {
			g.state.Store(new(s.with(s.firstLayer(0))))
		}
	})
}

// Stats measures the filter, in time proportional to its size. Its Capacity is
// the first guess, and its ErrorRate is the sum of the layers'.
func (g *Growing) Stats() Stats {
	s := g.load()
	return s.stats(s.layers)
}

var growingFormat = frame.Format{Name: "bloom", Magic: "SABG", Version: 1}

func (g *Growing) codec() frame.Codec {
	return frame.Codec{Format: growingFormat, Encode: g.load().encode, Decode: func(in *frame.Reader) func() {
		read := decodeStack(in)
		return func() { g.replace(&read) }
	}}
}

// ReadGrowing is [Read] for a Growing. maxBytes limits what is read, and not how
// far the filter may grow.
func ReadGrowing(r io.Reader, maxBytes int64) (*Growing, error) {
	return readNew((*Growing).codec, r, maxBytes)
}

// WriteTo saves the filter to w. Goroutines may go on using g.
func (g *Growing) WriteTo(w io.Writer) (int64, error) { return g.codec().WriteTo(w) }

// ReadFrom replaces the contents of g with what [Growing.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], g is as it was.
// Goroutines may go on using g: it changes in one step, and keys added before that step
// are dropped.
func (g *Growing) ReadFrom(r io.Reader) (int64, error) { return g.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Growing.WriteTo] writes.
func (g *Growing) MarshalBinary() ([]byte, error) { return g.codec().MarshalBinary() }

// UnmarshalBinary is like [Growing.ReadFrom], but data must hold nothing else.
func (g *Growing) UnmarshalBinary(data []byte) error { return g.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Growing.WriteTo] writes, as a base64 string.
func (g *Growing) MarshalJSON() ([]byte, error) { return g.codec().MarshalJSON() }

// UnmarshalJSON reverses [Growing.MarshalJSON]. For null and {} it does nothing.
func (g *Growing) UnmarshalJSON(text []byte) error { return g.codec().UnmarshalJSON(text) }
