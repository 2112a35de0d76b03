package bitmap

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// The portable Roaring format is specified in RoaringBitmap/RoaringFormatSpec.
// Its containers are our blocks, in the same three forms. A 32-bit set is:
//
//	cookie    with the number of containers and, if any has runs, a bit for each
//	headings  each container's key and its count less one, in two bytes each
//	places    where each container starts, in four bytes; a few with runs omit it
//	containers
//
// A 64-bit set is a number of buckets, each the high half of its IDs and then a
// 32-bit set of the low halves.
const (
	cookieNoRuns  = 12346
	cookieRuns    = 12347
	minPlaces     = 4 // under cookieRuns, fewer containers have no places
	maxContainers = 1 << 16
)

var le = binary.LittleEndian

// AppendRoaring appends the set in Roaring's portable 32-bit format, which the
// Roaring libraries of every language read. That format has no checksum.
//
// It returns dst unchanged and an error if an ID is above 2^32 - 1.
func (b *Bitmap) AppendRoaring(dst []byte) ([]byte, error) {
	if last, _ := b.Max(); last > math.MaxUint32 {
		return dst, fmt.Errorf("bitmap: ID %d does not fit Roaring's 32 bits; AppendRoaring64 takes any ID", last)
	}
	w := roaringWriter{dst: dst, start: len(dst)}
	for p := range b.blocks {
		w.container(&p)
	}
	w.endSet()
	return w.dst, nil
}

// RoaringBytes returns the number of bytes that [Bitmap.AppendRoaring] would add,
// which is 0 if it would fail. It reads the whole set, and allocates nothing.
func (b *Bitmap) RoaringBytes() int {
	if last, _ := b.Max(); last > math.MaxUint32 {
		return 0
	}
	size, n, hasRuns := 0, 0, false
	for p := range b.blocks {
		if runs, inRuns := p.Size(); inRuns {
			size, hasRuns = size+2+4*runs, true
		} else {
			size += page.ContainerBytes(int(p.Count))
		}
		n++
	}
	return headerBytes(n, hasRuns) + size
}

// headerBytes returns the length of all that comes before a set's n containers.
func headerBytes(n int, hasRuns bool) int {
	if !hasRuns {
		return 8 + 8*n
	}
	return 4 + (n+7)/8 + 4*n + 4*n*sorted.One(n >= minPlaces)
}

// AppendRoaring64 appends the set in Roaring's portable 64-bit format.
func (b *Bitmap) AppendRoaring64(dst []byte) []byte {
	w := roaringWriter{dst: le.AppendUint64(dst, 0)}
	var buckets, high uint64
	for p := range b.blocks {
		if buckets == 0 || p.Base>>32 != high {
			if buckets > 0 {
				w.endSet()
			}
			buckets, high = buckets+1, p.Base>>32
			w.dst = le.AppendUint32(w.dst, uint32(high))
			w.start = len(w.dst)
		}
		w.container(&p)
	}
	if buckets > 0 {
		w.endSet()
	}
	le.PutUint64(w.dst[len(dst):], buckets)
	return w.dst
}

// A roaringWriter appends the containers of a 32-bit set, and then puts in
// front of them the header, whose size depends on them.
type roaringWriter struct {
	dst      []byte
	start    int // of the set in dst
	runFlags []byte
	headings []byte
	places   []int // from the first container
	header   []byte
}

func (w *roaringWriter) container(p *page.Page) {
	i := len(w.places)
	if i%8 == 0 {
		w.runFlags = append(w.runFlags, 0)
	}
	_, inRuns := p.Size()
	w.runFlags[i/8] |= byte(sorted.One(inRuns)) << (i % 8)
	w.headings = le.AppendUint16(le.AppendUint16(w.headings, uint16(p.Base>>page.BlockBits)), uint16(p.Count-1))
	w.places = append(w.places, len(w.dst)-w.start)
	w.dst = p.AppendContainer(w.dst)
}

func (w *roaringWriter) endSet() {
	n := len(w.places)
	header := le.AppendUint32(le.AppendUint32(w.header[:0], cookieNoRuns), uint32(n))
	hasRuns := n > 0 && slices.Max(w.runFlags) != 0
	if hasRuns {
		header = append(le.AppendUint16(le.AppendUint16(header[:0], cookieRuns), uint16(n-1)), w.runFlags...)
	}
	header = append(header, w.headings...)
	if !hasRuns || n >= minPlaces {
		for _, place := range w.places {
			header = le.AppendUint32(header, uint32(headerBytes(n, hasRuns)+place))
		}
	}
	w.dst = slices.Insert(w.dst, w.start, header...)
	w.runFlags, w.headings, w.places, w.header = w.runFlags[:0], w.headings[:0], w.places[:0], header
}
