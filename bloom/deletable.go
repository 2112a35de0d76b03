package bloom

import (
	"errors"
	"fmt"

	"github.com/sysalgo/sysalgo/internal/murmur"
)

// ErrFull means that a [Deletable] already holds the n keys that it was made for.
var ErrFull = errors.New("bloom: the filter is full")

// A Deletable is a filter from which keys can be removed. It is a cuckoo filter:
// it stores a short fingerprint of each key, so one key can leave without
// disturbing the others.
//
// A key that is added twice takes the room of two, and is present until it has been
// removed twice.
//
// Make one with [NewDeletable], or load into the zero Deletable, which is empty and
// has no room. Goroutines may read a Deletable together, but a writer needs it to itself.
type Deletable struct {
	table cuckooTable
	// overflow counts the sorted entries for which the table had no room. It is
	// empty unless a small table was unlucky, or a key was added many times.
	overflow map[entry]int64

	len, capacity uint64
	rate          float64
}

const (
	// The table has ten slots for every nine keys. Any fuller, and adds slow down sharply.
	keysPerBucket = 0.9 * bucketSlots

	minDeletableRate = 1e-16 // what fingerprints of maxWidth deliver
	overflowBits     = 400   // about what a map spends on an entry
)

// NewDeletable returns an empty filter with room for n keys, whose error rate is at
// most p. At a rate of 0.001 it takes 14.5 bits a key. It fails as [New] does, and
// if p is below 1e-16.
func NewDeletable(n uint64, p float64) (*Deletable, error) {
	if err := checkRate(p, minDeletableRate); err != nil {
		return nil, fmt.Errorf("bloom: %w", err)
	}
	n = max(n, 1)
	buckets, width := uint64(float64(n)/keysPerBucket)+1, uint64(minWidth)
	for cuckooRate(n, buckets, width) > p {
		width++
	}
	if !cuckooFits(buckets, width) {
		return nil, fmt.Errorf("bloom: %d keys at error rate %v need more than the limit of %d bytes", n, p, MaxBytes)
	}
	data, err := allocate[byte](cuckooBytes(buckets, width))
	if err != nil {
		return nil, fmt.Errorf("bloom: %d keys at error rate %v: %w", n, p, err)
	}
	return &Deletable{table: newCuckooTable(data, buckets, width), capacity: n, rate: p}, nil
}

// cuckooRate returns the most that the error rate can be. A key is mistaken for
// another if it has the same fingerprint, and starts at either of its buckets.
func cuckooRate(keys, buckets, width uint64) float64 {
	return 2 * float64(keys) / float64(buckets) / float64(uint64(1)<<width-1)
}

func cuckooFits(buckets, width uint64) bool {
	return buckets <= 8*uint64(MaxBytes)/bucketSlots/width
}

// Add adds key, even if it is present. It returns [ErrFull], and changes nothing,
// if the filter holds n keys; with fewer it always succeeds. It usually costs one
// hash and two cache misses that overlap.
func (d *Deletable) Add(key []byte) error {
	if d.len == d.capacity {
		return ErrFull
	}
	d.len++
	e := d.table.entryAt(d.table.place(murmur.Sum(key)))
	if d.table.toggle(e, 0) {
		return nil
	}
	stored := false
	if !d.overflows(e) { // or else a search for room has failed for this key before
		e, stored = d.table.displace(e)
	}
	if !stored {
		d.countOverflow(e, +1)
	}
	return nil
}

func (d *Deletable) overflows(e entry) bool { return d.overflow != nil && d.overflow[e.sorted()] > 0 }

func (d *Deletable) countOverflow(e entry, change int64) {
	if d.overflow == nil {
		d.overflow = map[entry]int64{}
	}
	e = e.sorted()
	if d.overflow[e] += change; d.overflow[e] == 0 {
		delete(d.overflow, e)
	}
	if len(d.overflow) == 0 {
		d.overflow = nil // a map never shrinks
	}
}

// AddString is [Deletable.Add] for a string.
func (d *Deletable) AddString(key string) error { return d.Add(murmur.Bytes(key)) }

// Contains reports whether key was probably added and not removed. False is always
// right. It costs one hash and two cache misses that overlap, and allocates nothing.
func (d *Deletable) Contains(key []byte) bool {
	if d.len == 0 {
		return false
	}
	e := d.table.entryAt(d.table.place(murmur.Sum(key)))
	found := d.table.holds(e)
	return d.overflows(e) || found // in this order, no branch waits for the buckets
}

// ContainsString is [Deletable.Contains] for a string.
func (d *Deletable) ContainsString(key string) bool { return d.Contains(murmur.Bytes(key)) }

// Remove undoes one earlier Add of key, and reports whether it found the key.
//
// Remove only keys that you added. At its error rate, the filter mistakes a key that
// was never added for one that it holds, and would remove the wrong key.
func (d *Deletable) Remove(key []byte) bool {
	if d.len == 0 {
		return false
	}
	e := d.table.entryAt(d.table.place(murmur.Sum(key)))
	if d.overflows(e) {
		d.countOverflow(e, -1)
	} else if !d.table.toggle(e, e.fingerprint) {
		return false
	}
	d.len--
	return true
}

// RemoveString is [Deletable.Remove] for a string.
func (d *Deletable) RemoveString(key string) bool { return d.Remove(murmur.Bytes(key)) }

// Len returns the number of adds, less the number of removals.
func (d *Deletable) Len() int { return int(d.len) }

// Clear removes every key, in time proportional to the size. It keeps the table's memory.
func (d *Deletable) Clear() {
	clear(d.table.data)
	d.len, d.overflow = 0, nil
}

// Stats describes the filter, in constant time. Its EstimatedKeys is exactly Len.
func (d *Deletable) Stats() Stats {
	if d.capacity == 0 {
		return Stats{}
	}
	return Stats{
		Bits:          d.table.start(d.table.buckets) + overflowBits*uint64(len(d.overflow)),
		Capacity:      d.capacity,
		TargetRate:    d.rate,
		EstimatedKeys: d.len,
		ErrorRate:     cuckooRate(d.len, d.table.buckets, d.table.width),
		Full:          d.len == d.capacity,
	}
}
