package bitmap

import (
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// FromRoaring returns the set in data, which must be exactly one set in
// Roaring's portable 32-bit format. Anything else is [ErrCorrupt]. It checks and
// copies every byte, so its time and memory follow the length of data.
func FromRoaring(data []byte) (*Bitmap, error) { return (&roaringReader{rest: data}).read(false) }

// FromRoaring64 is [FromRoaring] for the portable 64-bit format.
func FromRoaring64(data []byte) (*Bitmap, error) { return (&roaringReader{rest: data}).read(true) }

// ViewRoaring is like [FromRoaring], but uses data in place, so its time follows
// the number of blocks and not their size. data may be a read-only mapped file,
// at any alignment. It must stay there, unchanged, while the set is in use. A small
// set opens with two or three small allocations.
//
// The result is an ordinary Bitmap, and never writes to data: a change copies
// the block first. A clone, and any other set made from it, owns its memory.
//
// ViewRoaring checks the headers and sizes, and not the content of each block.
// Damaged content can give wrong members, but no call will panic, hang or read
// outside data. Use FromRoaring for bytes that nothing else has checked.
func ViewRoaring(data []byte) (*Bitmap, error) {
	return (&roaringReader{rest: data, inPlace: true}).read(false)
}

// ViewRoaring64 is [ViewRoaring] for the portable 64-bit format.
func ViewRoaring64(data []byte) (*Bitmap, error) {
	return (&roaringReader{rest: data, inPlace: true}).read(true)
}

// ReadRoaring is like [FromRoaring], but reads one set from r, and nothing after
// it. It fails if the set is longer than maxBytes. If r is already at its end,
// the error matches both [io.EOF] and [ErrCorrupt]. It reads a block at a time,
// so give a file a [bufio.Reader].
func ReadRoaring(r io.Reader, maxBytes int64) (*Bitmap, error) {
	return (&roaringReader{src: r, limit: maxBytes}).read(false)
}

// ReadRoaring64 is [ReadRoaring] for the portable 64-bit format.
func ReadRoaring64(r io.Reader, maxBytes int64) (*Bitmap, error) {
	return (&roaringReader{src: r, limit: maxBytes}).read(true)
}

// A roaringReader reads from rest or, if it has one, from src.
type roaringReader struct {
	rest    []byte
	src     io.Reader
	buf     []byte // for the bytes of src
	limit   int64  // on the bytes of src
	used    int64  // the bytes read so far
	inPlace bool   // pages may borrow from rest
	to      *builder
	err     error // the first failure
}

func (r *roaringReader) read(wide bool) (*Bitmap, error) {
	if r.to = newBuilder(); wide {
		r.buckets()
	} else {
		r.set(0)
	}
	if len(r.rest) > 0 {
		r.corruptf("%d bytes follow its end", len(r.rest))
	}
	b := r.to.finish()
	if r.err != nil {
		return nil, fmt.Errorf("bitmap: reading Roaring: %w", r.err)
	}
	return &b, nil
}

func (r *roaringReader) corruptf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
	}
}

// next returns the next n bytes, which are valid until the next call. After a
// failure there are still n of them, but they mean nothing.
func (r *roaringReader) next(n int) (data []byte) {
	if n > len(r.rest) {
		return r.fetch(n)
	}
	data, r.rest, r.used = r.rest[:n], r.rest[n:], r.used+int64(n)
	return data
}

// fetch is next for bytes that are not in rest. No part of a set that is read
// in one piece, whatever its header claims, is longer than 512 KiB.
func (r *roaringReader) fetch(n int) []byte {
	r.buf = append(r.buf[:0], make([]byte, n)...)
	if r.src == nil || r.err != nil {
		r.corruptf("it is cut short")
		return r.buf
	}
	got, err := io.ReadFull(r.src, r.buf[:min(int64(n), max(r.limit-r.used, 0))])
	switch r.used += int64(got); {
	case errors.Is(err, io.EOF) && r.used == 0:
		r.corruptf("%w", io.EOF)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		r.corruptf("it is cut short")
	case err != nil:
		r.err = err
	case got < n:
		r.err = fmt.Errorf("the set is larger than the limit of %d bytes, or is damaged", r.limit)
	}
	return r.buf
}

// header is next for bytes that must stay valid.
func (r *roaringReader) header(n int) []byte {
	data := r.next(n)
	r.buf = nil
	return data
}

func (r *roaringReader) buckets() {
	var least uint64 // that the next bucket's key may be
	for left := le.Uint64(r.next(8)); left > 0 && r.err == nil; left-- {
		high := uint64(le.Uint32(r.next(4)))
		if high < least {
			r.corruptf("the bucket at ID %d is out of order", high<<32)
		}
		r.set(high << 32)
		least = high + 1
	}
}

// set reads a 32-bit set, and adds first to each of its IDs.
func (r *roaringReader) set(first uint64) {
	start := r.used
	n, runFlags := r.cookie()
	hasPlaces := runFlags == nil || n >= minPlaces
	header := r.header(4*n + 4*n*sorted.One(hasPlaces))
	headings, places := header[:4*n], header[4*n:]
	for i := 0; i < n && r.err == nil; i++ {
		key, count := le.Uint16(headings[4*i:]), int(le.Uint16(headings[4*i+2:]))+1
		switch base := first + uint64(key)<<page.BlockBits; {
		case i > 0 && key <= le.Uint16(headings[4*i-4:]):
			r.corruptf("the block at ID %d is out of order", base)
		case hasPlaces && le.Uint32(places[4*i:]) != uint32(r.used-start):
			r.corruptf("the block at ID %d is not where the header puts it", base)
		default:
			r.container(base, count, runFlags != nil && runFlags[i/8]>>(i%8)&1 != 0)
		}
	}
}

// cookie returns the number of containers and, unless the cookie rules out
// runs, a bit for each.
func (r *roaringReader) cookie() (n int, runFlags []byte) {
	cookie := le.Uint32(r.next(4))
	if uint16(cookie) == cookieRuns {
		n = int(cookie>>16) + 1
		return n, r.header((n + 7) / 8)
	}
	if cookie != cookieNoRuns {
		r.corruptf("a set starts with %08x, which is not a Roaring cookie", bits.ReverseBytes32(cookie))
	}
	count := le.Uint32(r.next(4))
	if count > maxContainers {
		r.corruptf("a set claims %d blocks", count)
		return 0, nil
	}
	return int(count), nil
}

func (r *roaringReader) container(base uint64, count int, inRuns bool) {
	size := page.ContainerBytes(count)
	if inRuns {
		size = 4 * int(le.Uint16(r.next(2)))
	}
	if data := r.next(size); r.inPlace && page.CanKeep(data, count) {
		r.to.newPage(base, count).Borrow(base, data, count, inRuns)
	} else if err := r.to.addContainer(base, data, count, inRuns); err != nil {
		r.corruptf("%w", err)
	}
}
