package boltstore

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
)

// bbolt trusts its file. Given a damaged header it quietly goes back one
// commit, given a damaged free list it writes over live pages, and given a
// loop in the tree it overflows the stack. This file looks for those first.
//
// It reads version 2 of bbolt's format, which is in the machine's byte order.
//
//	page       id (8), kind (2), count (2), extra pages (4), contents
//	header     magic, version, page size, flags (4 each), root, sequence,
//	           free list, pages in use, commit, FNV-1a of all that (8 each)
//	branch     count times: key offset (4), key length (4), child (8)
//	leaf       count times: flags, key offset, key length, value length (4 each)
//	bucket     a leaf's value: root (8), sequence (8), and its page if root is 0
//	free list  count page ids (8 each); a count of 65,535 is replaced by the first
const (
	pageHead   = 16
	entryBytes = 16
	bucketHead = 16
	bucketFlag = 1

	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10
)

var native = binary.NativeEndian

// A tree is a bbolt file whose pages are being checked.
type tree struct {
	file  *os.File
	pages uint64 // the number in use
	seen  []bool // each page has one use
	buf   []byte
}

// checkFile checks both headers, the file's size, the free list and the layout
// of every page. Keys and values are left to the records' checksums.
func checkFile(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < 2*pageSize {
		return fmt.Errorf("%w: %d bytes is too short for a store", ErrCorrupt, info.Size())
	}
	var latest []byte
	for i := range int64(2) {
		header := make([]byte, 64)
		if _, err := file.ReadAt(header, i*pageSize+pageHead); err != nil {
			return err
		}
		sum := fnv.New64a()
		sum.Write(header[:56])
		if sum.Sum64() != native.Uint64(header[56:]) || native.Uint32(header[8:]) != pageSize {
			return fmt.Errorf("%w: page %d is not the header of a store", ErrCorrupt, i)
		}
		if latest == nil || native.Uint64(header[48:]) > native.Uint64(latest[48:]) {
			latest = header
		}
	}
	t := &tree{file: file, pages: native.Uint64(latest[40:])}
	if has := uint64(info.Size() / pageSize); has < t.pages {
		return fmt.Errorf("%w: the file is cut short, to %d of its %d pages", ErrCorrupt, has, t.pages)
	}
	t.seen = make([]bool, t.pages)
	if err := t.checkFreeList(native.Uint64(latest[32:])); err != nil {
		return err
	}
	return t.checkPages(native.Uint64(latest[16:]))
}

func (t *tree) checkFreeList(id uint64) error {
	page, err := t.read(id)
	if err != nil {
		return err
	}
	count, ids := uint64(native.Uint16(page[10:])), page[pageHead:]
	if count == 0xffff {
		count, ids = native.Uint64(ids), ids[8:]
	}
	if native.Uint16(page[8:]) != freeListPage || count > uint64(len(ids)/8) {
		return fmt.Errorf("%w: the free list in page %d is malformed", ErrCorrupt, id)
	}
	for i := range count {
		if err := t.claim(native.Uint64(ids[8*i:])); err != nil {
			return err
		}
	}
	return nil
}

// checkPages checks every page under the root, one level at a time. Each level
// is read in the order of the file, which suits the disk.
func (t *tree) checkPages(root uint64) error {
	for level := []uint64{root}; len(level) > 0; {
		slices.Sort(level)
		var below []uint64
		for _, id := range level {
			page, err := t.read(id)
			if err != nil {
				return err
			}
			var ok bool
			if below, ok = appendChildren(below, page); !ok {
				return fmt.Errorf("%w: page %d is malformed", ErrCorrupt, id)
			}
		}
		level = below
	}
	return nil
}

// appendChildren appends the pages that a branch or leaf points to, and reports
// whether it is well formed. Its keys and values must follow its entries with
// no gap, which confirms the count and every offset and length but the last.
func appendChildren(dst []uint64, page []byte) (_ []uint64, ok bool) {
	if len(page) < pageHead {
		return nil, false
	}
	kind, count, contents := native.Uint16(page[8:]), uint64(native.Uint16(page[10:])), page[pageHead:]
	end := entryBytes * count
	if kind != branchPage && kind != leafPage || end > uint64(len(contents)) {
		return nil, false
	}
	if count == 0 {
		return dst, kind == leafPage && (len(contents) < 8 || native.Uint64(contents) == 0)
	}
	for at := uint64(0); at < entryBytes*count; at += entryBytes {
		field := func(i uint64) uint64 { return uint64(native.Uint32(contents[at+4*i:])) }
		flags, offset, keyBytes, valueBytes := field(0), field(1), field(2), field(3)
		if kind == branchPage {
			flags, offset, keyBytes, valueBytes = 0, field(0), field(1), 0
			dst = append(dst, native.Uint64(contents[at+8:]))
		}
		if at+offset != end || end+keyBytes+valueBytes > uint64(len(contents)) {
			return nil, false
		}
		end += keyBytes + valueBytes
		if flags&bucketFlag == 0 {
			continue
		}
		switch bucket := contents[end-valueBytes : end]; {
		case len(bucket) < bucketHead:
			return nil, false
		case native.Uint64(bucket) != 0:
			dst = append(dst, native.Uint64(bucket))
		default:
			if dst, ok = appendChildren(dst, bucket[bucketHead:]); !ok {
				return nil, false
			}
		}
	}
	return dst, true
}

// read claims a page and its extra pages, and returns them until the next call.
func (t *tree) read(id uint64) ([]byte, error) {
	t.buf = t.buf[:0]
	for i, pages := uint64(0), uint64(1); i < pages; i++ {
		if err := t.claim(id + i); err != nil {
			return nil, err
		}
		t.buf = slices.Grow(t.buf, pageSize)[:len(t.buf)+pageSize]
		if _, err := t.file.ReadAt(t.buf[i*pageSize:], int64(id+i)*pageSize); err != nil {
			return nil, err
		}
		if native.Uint64(t.buf) != id {
			return nil, fmt.Errorf("%w: page %d is overwritten", ErrCorrupt, id)
		}
		pages = 1 + uint64(native.Uint32(t.buf[12:]))
	}
	return t.buf, nil
}

func (t *tree) claim(id uint64) error {
	if id < 2 || id >= t.pages || t.seen[id] {
		return fmt.Errorf("%w: page %d is out of range or has two uses", ErrCorrupt, id)
	}
	t.seen[id] = true
	return nil
}
