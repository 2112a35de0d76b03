package bitmap

import (
	"errors"
	"fmt"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// FromRoaring returns the set in data, which must be exactly one set in
// Roaring's portable 32-bit format. Anything else is [ErrCorrupt]. Its time and
// memory follow the length of data, and it keeps no reference to it.
func FromRoaring(data []byte) (*Bitmap, error) {
	r := roaringReader{data, newBuilder()}
	return r.finish(r.set(0))
}

// FromRoaring64 is [FromRoaring] for the portable 64-bit format.
func FromRoaring64(data []byte) (*Bitmap, error) {
	r := roaringReader{data, newBuilder()}
	return r.finish(r.buckets())
}

type roaringReader struct {
	rest []byte
	to   *builder
}

var errCutShort = errors.New("it is cut short")

func (r *roaringReader) finish(err error) (*Bitmap, error) {
	b := r.to.finish()
	if err == nil && len(r.rest) > 0 {
		err = fmt.Errorf("%d bytes follow its end", len(r.rest))
	}
	if err != nil {
		return nil, fmt.Errorf("bitmap: reading Roaring: %w: %w", ErrCorrupt, err)
	}
	return &b, nil
}

func (r *roaringReader) next(n int) ([]byte, error) {
	if n > len(r.rest) {
		return nil, errCutShort
	}
	next := r.rest[:n]
	r.rest = r.rest[n:]
	return next, nil
}

func (r *roaringReader) buckets() error {
	count, err := r.next(8)
	if err != nil {
		return err
	}
	var least uint64 // that the next bucket's key may be
	for range le.Uint64(count) {
		key, err := r.next(4)
		if err != nil {
			return err
		}
		high := uint64(le.Uint32(key))
		if high < least {
			return fmt.Errorf("the bucket at ID %d is out of order", high<<32)
		}
		if err := r.set(high << 32); err != nil {
			return err
		}
		least = high + 1
	}
	return nil
}

// set reads a 32-bit set, and adds first to each of its IDs.
func (r *roaringReader) set(first uint64) error {
	size := len(r.rest)
	n, runFlags, err := r.cookie()
	if err != nil {
		return err
	}
	hasPlaces := runFlags == nil || n >= minPlaces
	header, err := r.next(4*n + 4*n*sorted.One(hasPlaces))
	if err != nil {
		return err
	}
	headings, places := header[:4*n], header[4*n:]
	for i := range n {
		key, count := le.Uint16(headings[4*i:]), int(le.Uint16(headings[4*i+2:]))+1
		base := first + uint64(key)<<page.BlockBits
		if i > 0 && key <= le.Uint16(headings[4*i-4:]) {
			return fmt.Errorf("the block at ID %d is out of order", base)
		}
		if hasPlaces && le.Uint32(places[4*i:]) != uint32(size-len(r.rest)) {
			return fmt.Errorf("the block at ID %d is not where the header puts it", base)
		}
		p, err := r.container(base, count, runFlags != nil && runFlags[i/8]>>(i%8)&1 != 0)
		if err == nil {
			err = r.to.Check(&p)
		}
		if err != nil {
			return err
		}
		r.to.addCopy(&p)
	}
	return nil
}

// cookie returns the number of containers and, unless the cookie rules out
// runs, a bit for each.
func (r *roaringReader) cookie() (n int, runFlags []byte, err error) {
	cookie, err := r.next(4)
	switch {
	case err != nil:
		return 0, nil, err
	case le.Uint16(cookie) == cookieRuns:
		n = int(le.Uint16(cookie[2:])) + 1
		runFlags, err = r.next((n + 7) / 8)
		return n, runFlags, err
	case le.Uint32(cookie) != cookieNoRuns:
		return 0, nil, fmt.Errorf("a set starts with %x, which is not a Roaring cookie", cookie)
	}
	count, err := r.next(4)
	if err != nil {
		return 0, nil, err
	}
	if le.Uint32(count) > maxContainers {
		return 0, nil, fmt.Errorf("a set claims %d blocks", le.Uint32(count))
	}
	return int(le.Uint32(count)), nil, nil
}

// container returns a borrowed page.
func (r *roaringReader) container(base uint64, count int, inRuns bool) (p page.Page, err error) {
	size := page.ContainerBytes(count)
	if inRuns {
		runs, err := r.next(2)
		if err != nil {
			return p, err
		}
		size = 4 * int(le.Uint16(runs))
	}
	data, err := r.next(size)
	if err == nil {
		p.Borrow(base, data, count, inRuns)
	}
	return p, err
}
