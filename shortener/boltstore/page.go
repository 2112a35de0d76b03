package boltstore

import (
	"encoding/binary"
	"hash/fnv"
	"math"
)

// This file describes version 2 of bbolt's format, which is in the machine's
// byte order. Pages 0 and 1 hold headers, and commits overwrite them by turns.
// The later header leads to a tree of branches and leaves, and to a list of the
// pages that are free. A value in a leaf may be a bucket, which is another tree.
var native = binary.NativeEndian

const (
	pageSize    = 4096 // of a new file; bbolt's default depends on the machine
	headerPages = 2
	headerBytes = 80 // how much of such a page is used
)

// A page is one of a file's pages, and the extra ones that it runs on into.
type page []byte

// A page's fields are at these offsets.
const (
	idAt       = 0  // uint64: its own number
	kindAt     = 8  // uint16
	countAt    = 10 // uint16: of slots, or of free pages
	extraAt    = 12 // uint32: how many more pages it takes
	contentsAt = 16
)

// These are the kinds of page.
const (
	branchPage   = 0x01
	leafPage     = 0x02
	headerPage   = 0x04
	freeListPage = 0x10
)

func newPage(id uint64, kind uint16, pages, pageBytes int) page {
	p := make(page, pages*pageBytes)
	native.PutUint64(p[idAt:], id)
	native.PutUint16(p[kindAt:], kind)
	native.PutUint32(p[extraAt:], uint32(pages-1))
	return p
}

func (p page) id() uint64    { return native.Uint64(p[idAt:]) }
func (p page) kind() uint16  { return native.Uint16(p[kindAt:]) }
func (p page) count() uint64 { return uint64(native.Uint16(p[countAt:])) }
func (p page) extra() uint64 { return uint64(native.Uint32(p[extraAt:])) }

// A header is the contents of page 0 or 1.
type header struct {
	Magic, Version, PageSize, Flags uint32

	Root     uint64 // the first page of the tree
	Sequence uint64 // unused
	FreeList uint64 // its page, or noFreeList
	Pages    uint64 // those after them are not yet used
	Commit   uint64 // counts up from firstCommit
	Sum      uint64 // FNV-1a of all the above
}

const (
	boltMagic   = 0xed0cdaed
	boltVersion = 2
	noFreeList  = math.MaxUint64
	firstCommit = 1 // that of a file with nothing in it
)

// header returns the page's header, and reports whether it is sound.
func (p page) header() (h header, ok bool) {
	_, err := binary.Decode(p[contentsAt:], native, &h)
	return h, err == nil && h.Sum == h.sum() && h.Magic == boltMagic && h.Version == boltVersion && h.PageSize >= headerBytes
}

// page returns h as page 0 or 1, with a new Sum.
func (h header) page(id uint64) page {
	h.Sum = h.sum()
	p := newPage(id, headerPage, 1, int(h.PageSize))
	copy(p[contentsAt:], h.bytes())
	return p
}

func (h header) sum() uint64 {
	b, sum := h.bytes(), fnv.New64a()
	sum.Write(b[:len(b)-binary.Size(h.Sum)])
	return sum.Sum64()
}

func (h header) bytes() []byte {
	b, _ := binary.Append(nil, native, h) // every field has a fixed size
	return b
}

// A branch or leaf has a row of slots, and then their keys and values. A slot's
// fields are at these offsets. The key's own offset counts from the slot.
const (
	branchOffsetAt   = 0 // uint32
	branchKeyBytesAt = 4 // uint32
	branchChildAt    = 8 // uint64

	leafFlagsAt      = 0  // uint32
	leafOffsetAt     = 4  // uint32
	leafKeyBytesAt   = 8  // uint32
	leafValueBytesAt = 12 // uint32

	slotBytes  = 16
	bucketFlag = 1
)

// A bucket's value starts with the number of its root page. If that is 0, the
// bucket is one small leaf, which stands in the value at this offset.
const inlinePageAt = 16

// A slot is one key of a branch or a leaf.
type slot struct {
	fields *[slotBytes]byte
	at     uint64 // in its page
}

func (p page) slot(i uint64) slot {
	at := contentsAt + i*slotBytes
	return slot{(*[slotBytes]byte)(p[at:]), at}
}

func (s slot) field(at uint64) uint64 { return uint64(native.Uint32(s.fields[at:])) }
func (s slot) child() uint64          { return native.Uint64(s.fields[branchChildAt:]) }
func (s slot) isBucket() bool         { return s.field(leafFlagsAt)&bucketFlag != 0 }

// branchKey returns where in its page a branch's key starts and ends.
func (s slot) branchKey() (start, end uint64) {
	start = s.at + s.field(branchOffsetAt)
	return start, start + s.field(branchKeyBytesAt)
}

// leafPair returns where in its page a leaf's key starts, where the value takes
// over, and where that ends.
func (s slot) leafPair() (start, value, end uint64) {
	start = s.at + s.field(leafOffsetAt)
	value = start + s.field(leafKeyBytesAt)
	return start, value, value + s.field(leafValueBytesAt)
}

// isWellFormed reports whether p is a branch or leaf whose keys and values
// follow its slots with no gap. That confirms the count, and every offset and
// length but the last.
func (p page) isWellFormed() bool {
	if len(p) < contentsAt {
		return false
	}
	kind, count, size := p.kind(), p.count(), uint64(len(p))
	next := contentsAt + count*slotBytes
	if kind != branchPage && kind != leafPage || next > size {
		return false
	}
	if count == 0 { // a count that damage has cleared leaves a first slot behind
		return kind == leafPage && (size < contentsAt+slotBytes || native.Uint64(p[contentsAt:]) == 0)
	}
	for i := range count {
		var start, end uint64
		if kind == branchPage {
			start, end = p.slot(i).branchKey()
		} else {
			start, _, end = p.slot(i).leafPair()
		}
		if start != next {
			return false
		}
		next = end
	}
	return next <= size
}

// A free list is a row of page numbers in increasing order. If its count is
// longList, the true count comes first in the row.
const (
	idBytes  = 8
	longList = math.MaxUint16
)

// freeList returns the pages that p lists, and reports whether it is a free list.
func (p page) freeList() (free []uint64, ok bool) {
	count, row := p.count(), p[contentsAt:]
	if count == longList {
		count, row = native.Uint64(row), row[idBytes:]
	}
	if p.kind() != freeListPage || count > uint64(len(row)/idBytes) {
		return nil, false
	}
	free = make([]uint64, count)
	_, err := binary.Decode(row, native, free)
	return free, err == nil
}

// freeListPages returns how many pages are enough to list n.
func freeListPages(n, pageBytes int) int { return (contentsAt+(1+n)*idBytes)/pageBytes + 1 }

func newFreeList(id uint64, pages, pageBytes int, free []uint64) page {
	p := newPage(id, freeListPage, pages, pageBytes)
	native.PutUint16(p[countAt:], uint16(min(len(free), longList)))
	row := p[contentsAt:contentsAt] // appending fills the page
	if len(free) >= longList {
		row = native.AppendUint64(row, uint64(len(free)))
	}
	for _, id := range free {
		row = native.AppendUint64(row, id)
	}
	return p
}
