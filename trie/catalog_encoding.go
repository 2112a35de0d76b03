package trie

import (
	"io"
	"math"
	"sync"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// The format is specified in docs/formats.md.
var catalogFormat = frame.Format{Name: "trie", Magic: "SACA", Version: 1}

func (c *Catalog[K]) codec() frame.Codec {
	return frame.Codec{Format: catalogFormat, Encode: c.encode, Decode: c.decode}
}

// WriteTo saves the items to w. K must be a string, an integer, or a type with
// MarshalText and UnmarshalText. Goroutines may go on using c, however slow w is: the
// items are saved as they were when the call began.
func (c *Catalog[K]) WriteTo(w io.Writer) (int64, error) { return c.codec().WriteTo(w) }

// ReadFrom replaces the contents of c with what [Catalog.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], c is as it was. Searches
// see the old items until the new ones are whole.
func (c *Catalog[K]) ReadFrom(r io.Reader) (int64, error) { return c.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Catalog.WriteTo] writes.
func (c *Catalog[K]) MarshalBinary() ([]byte, error) { return c.codec().MarshalBinary() }

// UnmarshalBinary is like [Catalog.ReadFrom], but data must hold nothing else.
func (c *Catalog[K]) UnmarshalBinary(data []byte) error { return c.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Catalog.WriteTo] writes, as a base64 string.
func (c *Catalog[K]) MarshalJSON() ([]byte, error) { return c.codec().MarshalJSON() }

// UnmarshalJSON reverses [Catalog.MarshalJSON]. For null and {} it does nothing.
func (c *Catalog[K]) UnmarshalJSON(text []byte) error { return c.codec().UnmarshalJSON(text) }

func (c *Catalog[K]) encode(out *frame.Writer) {
	c.mu.RLock()
	count, v := len(c.items), c.titles.Read()
	c.mu.RUnlock()
	defer v.Done()
	writeID := frame.IDWriter[K](out)
	out.Uvarint(uint64(count))
	for e := range v.All() {
		if isWhole(e) {
			writeID(e.Value.id)
			out.Sized([]byte(e.Word()))
			out.Uvarint(e.Weight)
			out.Uvarint(ranked.TagOf(e.Key))
		}
	}
}

func (c *Catalog[K]) decode(in *frame.Reader) (keep func()) {
	var (
		readID  = frame.IDReader[K](in)
		list    []*item[K]
		items   map[K]*item[K]
		serial  uint64
		mapping sync.WaitGroup
	)
	titles, err := ranked.Build(func(yield func(ranked.Entry[*item[K]]) bool) {
		var title []byte
		for n := in.Uvarint(); n > 0 && in.Err() == nil; n-- {
			id := readID()
			title = in.AppendSized(title[:0])
			weight, tag := in.Uvarint(), in.Uvarint()
			it := newItem(id, string(title), tag)
			list, serial = append(list, it), max(serial, tag)
			for start := range wordStarts(ranked.FormOf(it.key)) {
				if !yield(ranked.Entry[*item[K]]{Value: it, Key: it.key[start:], Weight: weight}) {
					return
				}
			}
		}
		mapping.Go(func() { // while the tree is built
			items = make(map[K]*item[K], len(list))
			for _, it := range list {
				items[it.id] = it
			}
		})
	})
	mapping.Wait()
	switch {
	case err != nil:
		in.Corruptf("%v", err)
	case len(items) < len(list):
		in.Corruptf("an ID occurs twice")
	case serial > math.MaxInt64:
		in.Corruptf("the serial number %d is too large", serial)
	}
	return func() {
		c.write(func(t *ranked.Tree[*item[K]]) { *t, c.items, c.mostItems, c.serial = titles, items, len(items), serial })
	}
}
