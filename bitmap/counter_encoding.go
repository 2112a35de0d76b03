package bitmap

import (
	"io"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// The body of a saved Counter has, for each key, its count, the key and its IDs.
// A count of 0 ends it, so the number of keys need not be known at the start.
var counterFormat = frame.Format{Name: "bitmap", Magic: "SACN", Version: 1}

// Most keys have few IDs. Up to maxListed are saved as a list of gaps, which is
// shorter and quicker to read than the blocks of a saved Bitmap.
const maxListed = 128

func (c *Counter[K]) codec() frame.Codec {
	return frame.Codec{Format: counterFormat, Encode: c.encode, Decode: c.decode}
}

// WriteTo saves every key and its IDs to w. K must be a string, an integer, or a type
// with MarshalText and UnmarshalText.
//
// Goroutines may go on using c, however slow w is. It copies one set at a time, so each
// key is saved as it was at one moment.
func (c *Counter[K]) WriteTo(w io.Writer) (int64, error) { return c.codec().WriteTo(w) }

// ReadFrom replaces the contents of c with what [Counter.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], c is as it was.
func (c *Counter[K]) ReadFrom(r io.Reader) (int64, error) { return c.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Counter.WriteTo] writes.
func (c *Counter[K]) MarshalBinary() ([]byte, error) { return c.codec().MarshalBinary() }

// UnmarshalBinary is like [Counter.ReadFrom], but data must hold nothing else.
func (c *Counter[K]) UnmarshalBinary(data []byte) error { return c.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Counter.WriteTo] writes, as a base64 string.
func (c *Counter[K]) MarshalJSON() ([]byte, error) { return c.codec().MarshalJSON() }

// UnmarshalJSON reverses [Counter.MarshalJSON]. For null and {} it does nothing.
func (c *Counter[K]) UnmarshalJSON(text []byte) error { return c.codec().UnmarshalJSON(text) }

func (c *Counter[K]) encode(w *frame.Writer) {
	writeKey := frame.IDWriter[K](w)
	for key, b := range c.All() {
		w.Uvarint(b.count)
		if writeKey(key); w.Err() != nil {
			return
		}
		if b.count > maxListed {
			b.encodeBlocks(w)
			continue
		}
		var next uint64
		for id := range b.All() {
			w.Uvarint(id - next)
			next = id + 1
		}
	}
	w.Uvarint(0)
}

func (c *Counter[K]) decode(r *frame.Reader) (keep func()) {
	// The maps are made last, at their full size: to grow them would take longer.
	type entry struct {
		key K
		set *Bitmap
	}
	var entries [counterShards][]entry
	readKey := frame.IDReader[K](r)
	var listed [maxListed]uint64
	var spareSets []Bitmap
	var spareIDs []uint64
	for count := r.Uvarint(); count > 0; count = r.Uvarint() {
		e := entry{readKey(), &carve(&spareSets, 1)[0]}
		if count > maxListed {
			*e.set = readBlocks(r, count, true)
		} else if ids := readListed(r, listed[:count]); fitOneLeaf(ids) {
			*e.set = oneLeaf(append(carve(&spareIDs, len(ids))[:0], ids...))
		} else {
			*e.set = build(ids)
		}
		i := shardOf(e.key)
		if n := len(entries[i]); n == cap(entries[i]) {
			entries[i] = slices.Grow(entries[i], 3*n) // append would copy a long slice many more times
		}
		entries[i] = append(entries[i], e)
	}
	var sets [counterShards]map[K]*Bitmap
	for i := range sets {
		sets[i] = make(map[K]*Bitmap, len(entries[i]))
		for n, e := range entries[i] {
			if sets[i][e.key] = e.set; len(sets[i]) <= n {
				r.Corruptf("the key %v comes twice", e.key)
			}
		}
	}
	return func() {
		for i := range c.shards {
			s := &c.shards[i]
			s.mu.Lock()
			s.sets, s.peak = sets[i], len(sets[i])
			s.mu.Unlock()
		}
	}
}

// carve takes n elements from spare. If too few are left it allocates for several
// keys at once, since an allocation for each would take most of the time of loading.
func carve[T any](spare *[]T, n int) (taken []T) {
	if len(*spare) < n {
		*spare = make([]T, 16*n)
	}
	taken, *spare = (*spare)[:n:n], (*spare)[n:]
	return taken
}

// readListed fills ids from the gaps between them.
func readListed(r *frame.Reader, ids []uint64) []uint64 {
	var next uint64
	for i := range ids {
		if ids[i] = next + r.Uvarint(); i > 0 && ids[i] <= ids[i-1] {
			r.Corruptf("an ID lies beyond %d", uint64(math.MaxUint64))
		}
		next = ids[i] + 1
	}
	return ids
}
