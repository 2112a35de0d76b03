package bloom

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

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
// Make one with [NewGrowing] or [ReadGrowing]. Like a nil map, the zero Growing
// is empty, and adding to it panics. A Growing must not be copied.
type Growing struct {
	state atomic.Pointer[growth]
	locks keyLocks
	mu    sync.Mutex // orders changes of state
}

// A growth is the state of a Growing from one layer to the next.
type growth struct {
	stack
	guess    uint64
	rate     float64
	maxBytes uint64
	full     bool
}

const (
	// The room in all the layers grows by this factor: tenfold in three steps.
	// It is a little over, so a round multiple of the guess fits without another.
	growthFactor = 2.17
	// A smaller layer would be mostly rounding.
	minLayerKeys = 100
)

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
	if err := checkLayered(n, p); err != nil {
		return nil, fmt.Errorf("bloom: %w", err)
	}
	room := n
	for scaled := float64(n); room < minLayerKeys; room = uint64(scaled) {
		scaled *= growthFactor
	}
	first, err := makeLayer(room, p*rateShare(0), uint64(MaxBytes))
	if err != nil {
		return nil, fmt.Errorf("bloom: a growing filter for %d keys at error rate %v: %w", n, p, err)
	}
	return newGrowing(layers{first}, n, p), nil
}

func newGrowing(ls layers, n uint64, p float64) *Growing {
	g := new(Growing)
	g.state.Store(&growth{stack: newStack(ls...), guess: n, rate: p, maxBytes: uint64(MaxBytes)})
	return g
}

// load returns the present state. It is never nil.
func (g *Growing) load() *growth {
	if s := g.state.Load(); s != nil {
		return s
	}
	return &noGrowth
}

var noGrowth growth

// Add adds key, and reports whether it was absent before. True is always right.
// False is wrong at the filter's error rate. A key that seems present takes no
// room and no lock. Now and then an Add allocates a layer, and others wait for it.
func (g *Growing) Add(key []byte) (isNew bool) {
	h := hashOf(key)
	if g.load().find(h) != nil {
		return false
	}
	lock := g.locks.of(h)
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
		s = g.grow(s)
	}
	s.layers[0].addShared(h)
	return true
}

// grow returns the state that follows one whose newest layer has no room.
func (g *Growing) grow(s *growth) *growth {
	g.mu.Lock()
	defer g.mu.Unlock()
	if now := g.load(); now != s {
		return now
	}
	var room uint64
	for _, l := range s.layers {
		room += l.shape.Capacity
	}
	more := uint64(math.Ceil(float64(room) * (growthFactor - 1)))
	l, err := makeLayer(more, s.rate*rateShare(len(s.layers)), s.maxBytes-min(s.layers.bytes(), s.maxBytes))
	next := *s
	if next.full = err != nil || len(s.layers) == maxLayers; !next.full {
		next.stack = newStack(slices.Concat(layers{l}, s.layers)...)
	}
	g.state.Store(&next)
	return &next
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
	g.mu.Lock()
	defer g.mu.Unlock()
	if s := *g.load(); len(s.layers) > 0 {
		s.stack, s.full = newStack(s.layers[len(s.layers)-1].emptied()), false
		g.state.Store(&s)
	}
}

// Stats measures the filter, in time proportional to its size. Its Capacity is
// the first guess, and its ErrorRate is the sum of the layers'.
func (g *Growing) Stats() Stats {
	s := g.load()
	stats := Stats{Bits: 8 * s.layers.bytes(), Capacity: s.guess, TargetRate: s.rate, Full: s.full}
	s.layers.measure(&stats)
	return stats
}

var growingFormat = frame.Format{Name: "bloom", Magic: "SABG", Version: 1}

// WriteTo is like [SyncFilter.WriteTo]. Adds go on meanwhile.
func (g *Growing) WriteTo(w io.Writer) (int64, error) {
	s := g.load()
	if len(s.layers) == 0 {
		return 0, errZero
	}
	out := growingFormat.NewWriter(w)
	s.layers.encode(out, s.guess, s.rate)
	return out.Finish()
}

// ReadGrowing is [Read] for a Growing. maxBytes limits what is read, and not how
// far the filter may grow.
func ReadGrowing(r io.Reader, maxBytes int64) (*Growing, error) {
	return decodeGrowing(growingFormat.NewReader(r, maxBytes))
}

func decodeGrowing(in *frame.Reader) (*Growing, error) {
	ls, n, p, err := decodeLayers(in)
	if err = cmp.Or(err, in.Finish()); err != nil {
		return nil, err
	}
	return newGrowing(ls, n, p), nil
}
