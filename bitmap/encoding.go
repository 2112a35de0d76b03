package bitmap

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
	"github.com/sysalgo/sysalgo/internal/frame"
)

// The body of a saved set is its count, then each block that has members: how
// many empty blocks precede it, its size, and its members in their smallest
// form. So the bytes depend on the IDs alone, not on the forms that they have
// in memory. Version 1 has no runs. docs/formats.md specifies both.
var format = frame.Format{Name: "bitmap", Magic: "SABM", Version: 2}

// runsFlag, in the low bit of a block's size, says that the rest counts runs.
const runsFlag = 1

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

func (b *Bitmap) codec() frame.Codec {
	return frame.Codec{Format: format, Encode: b.encode, Decode: func(r *frame.Reader) (keep func()) {
		loaded := readBlocks(r, r.Uvarint(), r.Version() >= 2)
		return func() { *b = loaded }
	}}
}

// WriteTo saves the set to w. Equal sets give equal bytes on every machine. It makes no
// second copy of the set.
func (b *Bitmap) WriteTo(w io.Writer) (int64, error) { return b.codec().WriteTo(w) }

// ReadFrom replaces the contents of b with what [Bitmap.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], b is as it was. If r is
// already at its end, the error also matches [io.EOF].
func (b *Bitmap) ReadFrom(r io.Reader) (int64, error) { return b.codec().ReadFrom(r) }

// Read is like [Bitmap.ReadFrom], but returns a new set, and fails if the saved one is
// longer than maxBytes. Memory grows only as bytes arrive, whatever lengths they claim.
func Read(r io.Reader, maxBytes int64) (*Bitmap, error) {
	b := new(Bitmap)
	if err := b.codec().ReadAtMost(r, maxBytes); err != nil {
		return nil, err
	}
	return b, nil
}

// MarshalBinary returns the bytes that [Bitmap.WriteTo] writes.
func (b *Bitmap) MarshalBinary() ([]byte, error) { return b.codec().MarshalBinary() }

// UnmarshalBinary is like [Bitmap.ReadFrom], but data must hold nothing else.
func (b *Bitmap) UnmarshalBinary(data []byte) error { return b.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Bitmap.WriteTo] writes, as a base64 string. A
// list of numbers would be huge for a range, and JavaScript would round them.
func (b Bitmap) MarshalJSON() ([]byte, error) { return b.codec().MarshalJSON() }

// UnmarshalJSON reverses [Bitmap.MarshalJSON]. For null and {} it does nothing.
func (b *Bitmap) UnmarshalJSON(text []byte) error { return b.codec().UnmarshalJSON(text) }

func (b *Bitmap) encode(w *frame.Writer) {
	w.Uvarint(b.Count())
	b.encodeBlocks(w)
}

func (b *Bitmap) encodeBlocks(w *frame.Writer) {
	space := newBuilder()
	defer builders.Put(space)
	e := encoder{Scratch: space.Scratch, w: w, buf: space.encoded[:0]}
	sc := b.scan(0)
	for p := sc.next(); !p.empty(); p = sc.next() {
		if p.page != nil {
			e.page(*p.page)
		} else {
			e.loose(p.ids)
		}
		if len(e.buf) > maxWaiting {
			w.Bytes(e.buf)
			e.buf = e.buf[:0]
		}
	}
	w.Bytes(e.buf)
}

// maxWaiting is how many bytes an encoder gathers before it writes them.
const maxWaiting = 2048

// An encoder gathers headings and small blocks in buf, since a call of the writer
// for each would take most of the time.
type encoder struct {
	*page.Scratch
	w    *frame.Writer
	buf  []byte
	next uint64 // the number of the block after the last one written
}

// heading appends to buf the gap and the size of id's block.
func (e *encoder) heading(buf []byte, id uint64, n int, flag uint64) []byte {
	gap := id>>page.BlockBits - e.next
	e.next += gap + 1
	return binary.AppendUvarint(binary.AppendUvarint(buf, gap), uint64(n-1)<<1|flag)
}

func (e *encoder) page(p page.Page) {
	claimed := p.Count
	if e.Optimize(&p); p.Count != claimed { // the set's count is written already
		e.w.Fail(fmt.Errorf("%w: in this view, the block at ID %d claims %d IDs and holds %d", ErrCorrupt, p.Base, claimed, p.Count))
		return
	}
	n, inRuns := p.Size()
	e.buf = p.Write(e.w, e.heading(e.buf, p.Base, n, uint64(runsFlag*sorted.One(inRuns))))
}

func (e *encoder) loose(ids []uint64) {
	buf := e.buf
	for len(ids) > 0 {
		n, runs := 1, 1
		for ; n < len(ids) && ids[n]^ids[0] < page.BlockSize; n++ {
			runs += sorted.One(ids[n] != ids[n-1]+1)
		}
		if page.PrefersRuns(n, runs) {
			e.buf = buf
			e.page(e.Of(ids[:n]))
			buf = e.buf
		} else {
			buf = e.heading(buf, ids[0], n, 0)
			for _, id := range ids[:n] {
				buf = le.AppendUint16(buf, uint16(id))
			}
		}
		ids = ids[n:]
	}
	e.buf = buf
}

// readBlocks reads what encodeBlocks wrote for count IDs. Version 1 has no runs.
func readBlocks(r *frame.Reader, count uint64, hasRuns bool) Bitmap {
	w := newBuilder()
	for next := uint64(0); w.count < count && r.Err() == nil; {
		gap, size := r.Uvarint(), r.Uvarint()
		inRuns := hasRuns && size&runsFlag != 0
		if hasRuns {
			size >>= 1
		}
		base := (next + gap) << page.BlockBits
		if gap >= page.AllBlocks-next {
			r.Corruptf("a block lies beyond ID %d", uint64(math.MaxUint64))
		} else if size >= min(count-w.count, page.BlockSize) || inRuns && size >= page.MaxRuns {
			r.Corruptf("the block at ID %d claims too many IDs", base)
		} else if err := w.readBlock(r, base, int(size)+1, inRuns); err != nil {
			r.Corruptf("%v", err)
		} else if w.count > count {
			r.Corruptf("the block at ID %d holds too many IDs", base)
		}
		next += gap + 1
	}
	return w.finish()
}

// readBlock adds a block of n runs or n members.
func (w *builder) readBlock(r *frame.Reader, base uint64, n int, inRuns bool) error {
	if !inRuns {
		return w.addContainer(base, r.Next(page.ContainerBytes(n)), n, false)
	}
	var p page.Page
	err := w.ReadRuns(&p, base, r.Next(4*n))
	if err == nil {
		w.addCopy(&p)
	}
	return err
}
