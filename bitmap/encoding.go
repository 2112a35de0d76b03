package bitmap

import (
	"io"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// The body of a saved set is its count, then each block that has members:
// how many empty blocks precede it, its count less one, and its members as
// offsets or, above maxSavedOffsets, as bits. The bytes depend on the IDs
// alone, not on the forms that they have in memory.
var format = frame.Format{Name: "bitmap", Magic: "SABM", Version: 1}

const (
	maxSavedOffsets = 4096
	allBlocks       = 1 << (64 - blockBits)
)

// ErrCorrupt means that saved bytes are damaged, cut short or not a Bitmap.
var ErrCorrupt = frame.ErrCorrupt

// WriteTo writes the set to w, with a version and checksums, and returns the
// number of bytes written. Equal sets give equal bytes on every machine. It
// streams, so it needs no second copy of the set.
func (b *Bitmap) WriteTo(w io.Writer) (int64, error) {
	fw := format.NewWriter(w)
	b.encode(fw)
	return fw.Finish()
}

// MarshalBinary returns the bytes that [Bitmap.WriteTo] writes.
func (b *Bitmap) MarshalBinary() ([]byte, error) { return format.Marshal(b.encode) }

// UnmarshalBinary replaces the set with the one saved in data. On an error,
// b is as it was.
func (b *Bitmap) UnmarshalBinary(data []byte) error {
	var loaded Bitmap
	if err := format.Unmarshal(data, loaded.decode); err != nil {
		return err
	}
	*b = loaded
	return nil
}

// Read reads one set that [Bitmap.WriteTo] wrote, and nothing after it, so
// several can share a stream. It fails rather than read more than maxBytes.
// Memory grows with the bytes that arrive, whatever they claim.
func Read(r io.Reader, maxBytes int64) (*Bitmap, error) {
	b := new(Bitmap)
	fr := format.NewReader(r, maxBytes)
	b.decode(fr)
	if err := fr.Finish(); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Bitmap) encode(w *frame.Writer) {
	w.Uvarint(b.Count())
	e := encoder{w: w}
	for ids, p := range b.parts(0) {
		if p != nil {
			e.page(p)
		}
		for len(ids) > 0 {
			n := runLen(ids, baseOf(ids[0]))
			e.offsets = appendOffsets(e.offsets[:0], ids[:n])
			e.block(ids[0], n, e.offsets)
			ids = ids[n:]
		}
	}
}

type encoder struct {
	w       *frame.Writer
	next    uint64 // the number of the block after the last one written
	offsets []uint16
}

func (e *encoder) page(p *page) {
	switch {
	case p.len > maxSavedOffsets:
		e.block(p.base, p.len, nil)
		e.w.Uint64s(p.bits.Words())
	case p.bits != nil:
		e.offsets = appendSetBits(e.offsets[:0], p.bits.Words())
		e.block(p.base, p.len, e.offsets)
	default:
		e.block(p.base, p.len, p.offsets)
	}
}

// block writes the heading of id's block, which has n members, and offsets.
func (e *encoder) block(id uint64, n int, offsets []uint16) {
	e.w.Uvarint(id>>blockBits - e.next)
	e.w.Uvarint(uint64(n - 1))
	e.w.Uint16s(offsets)
	e.next = id>>blockBits + 1
}

// decode fills the empty b. It checks all that the other methods rely on.
func (b *Bitmap) decode(r *frame.Reader) {
	var (
		loose   []uint64
		offsets []uint16
		next    uint64
	)
	for left := r.Uvarint(); left > 0 && r.Err() == nil; {
		gap, extra := r.Uvarint(), r.Uvarint()
		if gap >= allBlocks-next {
			r.Corruptf("a block lies beyond ID %d", uint64(math.MaxUint64))
			return
		}
		base := (next + gap) << blockBits
		if extra >= min(left, blockSize) {
			r.Corruptf("the block at ID %d claims too many IDs", base)
			return
		}
		n := int(extra) + 1
		next, left = next+gap+1, left-uint64(n)

		if n > maxSavedOffsets {
			b.addPage(decodeBits(r, base, n))
			continue
		}
		offsets = slices.Grow(offsets[:0], n)[:n]
		if r.Uint16s(offsets); !ascending(offsets) {
			r.Corruptf("the block at ID %d is out of order", base)
			return
		}
		if n > maxLoose {
			p := &page{base: base, offsets: slices.Clone(offsets), len: n}
			p.fit()
			b.addPage(p)
			continue
		}
		for _, off := range offsets {
			loose = append(loose, base+uint64(off))
		}
	}
	b.loose = buildTree(loose)
}

func decodeBits(r *frame.Reader, base uint64, n int) *page {
	p := &page{base: base, bits: bitset.MustNew(blockSize), len: n}
	r.Uint64s(p.bits.Words())
	if got := countWords(p.words()); got != n {
		r.Corruptf("the block at ID %d claims %d IDs and holds %d", base, n, got)
	}
	return p
}
