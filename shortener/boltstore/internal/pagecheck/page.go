package pagecheck

import (
	"encoding/binary"
	"hash/fnv"
	"math"
)

// This file describes version 2 of bbolt's format, which is in the machine's
// byte order. Pages 0 and 1 are meta pages, and commits overwrite them by turns.
// The later one leads to a tree of branches and leaves, and to a list of the
// pages that are free. A value in a leaf may be a bucket, which is another tree.
var native = binary.NativeEndian

// A page is one of a file's pages, together with its overflow pages.
type page []byte

// A page's fields are at these offsets.
const (
	idAt       = 0  // uint64: its own number
	kindAt     = 8  // uint16
	countAt    = 10 // uint16: of elements, or of free pages
	overflowAt = 12 // uint32: how many more pages it takes
	contentsAt = 16
)

// These are the kinds of page that a meta page leads to.
const (
	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10
)

func (p page) id() uint64       { return native.Uint64(p[idAt:]) }
func (p page) kind() uint16     { return native.Uint16(p[kindAt:]) }
func (p page) count() uint64    { return uint64(native.Uint16(p[countAt:])) }
func (p page) overflow() uint64 { return uint64(native.Uint32(p[overflowAt:])) }

// A meta is the contents of a meta page.
type meta struct {
	Magic, Version, PageSize, Flags uint32

	Root     uint64 // the first page of the tree
	Sequence uint64 // unused
	FreeList uint64 // its page, or noFreeList
	Pages    uint64 // those after them are not yet used
	Commit   uint64 // the transaction that wrote it
	Sum      uint64 // FNV-1a of all the above
}

const (
	metaPages = 2
	metaSumAt = 72
	metaBytes = 80 // from the start of the page

	boltMagic   = 0xed0cdaed
	boltVersion = 2
	noFreeList  = math.MaxUint64
)

// meta decodes a meta page, and reports whether it is sound.
func (p page) meta() (m meta, ok bool) {
	_, err := binary.Decode(p[contentsAt:], native, &m)
	sum := fnv.New64a()
	sum.Write(p[contentsAt:metaSumAt])
	return m, err == nil && m.Sum == sum.Sum64() && m.Magic == boltMagic && m.Version == boltVersion && m.PageSize >= metaBytes
}

// A branch or leaf has a row of elements, and then their keys and values. An
// element's fields are at these offsets. The key's offset counts from the element.
const (
	branchOffsetAt   = 0 // uint32
	branchKeyBytesAt = 4 // uint32
	branchChildAt    = 8 // uint64

	leafFlagsAt      = 0  // uint32
	leafOffsetAt     = 4  // uint32
	leafKeyBytesAt   = 8  // uint32
	leafValueBytesAt = 12 // uint32

	elementBytes = 16
	bucketFlag   = 1
)

// A bucket's value starts with the number of its root page. If that is 0, the
// bucket is one small leaf, which stands in the value at this offset.
const inlinePageAt = 16

// An element is one key of a branch or a leaf.
type element [elementBytes]byte

func (e *element) field(at int) uint64 { return uint64(native.Uint32(e[at:])) }
func (e *element) child() uint64       { return native.Uint64(e[branchChildAt:]) }
func (e *element) isBucket() bool      { return e.field(leafFlagsAt)&bucketFlag != 0 }

// sizes returns how far from e its key starts, and the lengths of the key and value.
func (e *element) sizes(kind uint16) (offset, keyBytes, valueBytes uint64) {
	if kind == branchPage {
		return e.field(branchOffsetAt), e.field(branchKeyBytesAt), 0
	}
	return e.field(leafOffsetAt), e.field(leafKeyBytesAt), e.field(leafValueBytesAt)
}

// holdsElements reports whether p is a branch or leaf with room for its elements.
func (p page) holdsElements() bool {
	if p.count() == 0 { // a count that damage has cleared leaves a first element behind
		return p.kind() == leafPage && (len(p) < contentsAt+elementBytes || native.Uint64(p[contentsAt:]) == 0)
	}
	return (p.kind() == branchPage || p.kind() == leafPage) && contentsAt+p.count()*elementBytes <= uint64(len(p))
}

// A free list is a row of page numbers. If its count is longList, the true count
// comes first in the row.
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
