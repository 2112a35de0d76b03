package bitmap

import (
	"io"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// The body of a saved Counter is each key with its set, and then an empty set.
// The set comes first, so that the number of keys need not be known.
var counterFormat = frame.Format{Name: "bitmap", Magic: "SACN", Version: 1}

func (c *Counter[K]) codec() frame.Codec {
	return frame.Codec{Format: counterFormat, Encode: c.encode, Decode: c.decode}
}

// WriteTo writes every key and its IDs to w, with a version and checksums, and
// returns the number of bytes written. K must be a string, an integer, or a type
// with MarshalText and UnmarshalText.
//
// It copies one set at a time, and holds no lock while it writes. So other
// goroutines may go on changing c, and each key is saved as it was at one instant.
func (c *Counter[K]) WriteTo(w io.Writer) (int64, error) { return c.codec().WriteTo(w) }

// ReadFrom replaces the contents of c with what [Counter.WriteTo] wrote, and
// reads nothing after that. On an error, c is as it was.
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
		b.encode(w)
		if writeKey(key); w.Err() != nil {
			return
		}
	}
	noIDs.encode(w)
}

func (c *Counter[K]) decode(r *frame.Reader) (keep func()) {
	readKey, loaded := frame.IDReader[K](r), new(Counter[K])
	for b := readSet(r, true); b.count > 0 && r.Err() == nil; b = readSet(r, true) {
		key := readKey()
		set := loaded.shard(key).set(key)
		if set.count > 0 {
			r.Corruptf("the key %v comes twice", key)
		}
		*set = b
	}
	return func() {
		for i := range c.shards {
			s := &c.shards[i]
			s.mu.Lock()
			s.sets, s.peak = loaded.shards[i].sets, loaded.shards[i].peak
			s.mu.Unlock()
		}
	}
}
