// Package pagecheck checks the structure of a bbolt file. It only reads.
//
// bbolt trusts its file. Given a damaged free list it writes over live pages,
// and given a loop in the tree it overflows the stack, which no program can
// recover from. bbolt's own Tx.Check walks the file in the same trusting way.
package pagecheck

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// A Report describes a file whose structure is sound.
type Report struct {
	Commit      uint64 // the transaction that bbolt will go by
	HasFreeList bool   // that transaction saved its list of free pages
	Disordered  bool   // some key is out of order
}

// Check checks the meta pages, the file's size, the layout of every page in the
// tree, and the free list if there is one. Damage gives [frame.ErrCorrupt].
// It calls visit with each value of every bucket, which visit must not keep.
func Check(file io.ReaderAt, size int64, visit func(value []byte)) (Report, error) {
	m, ok := latestMeta(file)
	if !ok {
		return Report{}, corrupt("the file does not start with the header of a store")
	}
	c := &checker{file: file, visit: visit, pageBytes: uint64(m.PageSize)}
	if has := uint64(size) / c.pageBytes; has < m.Pages {
		return Report{}, corrupt("the file is cut short, to %d of its %d pages", has, m.Pages)
	}
	c.used = make([]bool, m.Pages)
	err := c.checkTree(m.Root)
	if err == nil && m.FreeList != noFreeList {
		err = c.checkFreeList(m.FreeList)
	}
	return Report{Commit: m.Commit, HasFreeList: m.FreeList != noFreeList, Disordered: c.disordered}, err
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", frame.ErrCorrupt, fmt.Sprintf(format, args...))
}

// latestMeta picks the later of the sound meta pages, as bbolt does. A power cut
// can tear the one that is being written. Its commit was not acknowledged then,
// and it wrote to no page that the other one needs.
func latestMeta(file io.ReaderAt) (meta, bool) {
	metaAt := func(offset uint32) (meta, bool) {
		p := make(page, metaBytes)
		n, _ := file.ReadAt(p, int64(offset))
		m, ok := p.meta()
		return m, ok && n == len(p) && (offset == 0 || offset == m.PageSize)
	}
	if first, ok := metaAt(0); ok {
		if second, ok := metaAt(first.PageSize); ok && second.Commit > first.Commit {
			return second, true
		}
		return first, true
	}
	// Only the second knows the size of a page now. Try the sizes that bbolt tries.
	for size := uint32(1 << 10); size <= 16<<20; size *= 2 {
		if second, ok := metaAt(size); ok {
			return second, true
		}
	}
	return meta{}, false
}

// A checker is the state of one walk over a file.
type checker struct {
	file      io.ReaderAt
	visit     func(value []byte)
	pageBytes uint64

	used       []bool    // by page; each has exactly one use
	below      []subtree // the next level of the tree
	disordered bool

	buffer   []byte // the pages that were read last
	bufferID uint64 // the first of them
}

// readAhead is how many pages are read beyond the one that is needed.
const readAhead = 7

// A subtree is a page that is yet to be checked. Its keys belong at or above
// low, and below high unless that is nil.
type subtree struct {
	id        uint64
	low, high []byte
}

// checkTree checks every page under the root, one level at a time, so that each
// level can be read in the order of the file.
func (c *checker) checkTree(root uint64) error {
	for level := []subtree{{id: root}}; len(level) > 0; level, c.below = c.below, nil {
		slices.SortFunc(level, func(a, b subtree) int { return cmp.Compare(a.id, b.id) })
		for _, sub := range level {
			p, err := c.read(sub.id)
			if err != nil {
				return err
			}
			if !c.checkPage(p, sub.low, sub.high) {
				return corrupt("page %d is malformed", sub.id)
			}
		}
	}
	return nil
}

// checkPage reports whether p is a branch or leaf whose keys and values follow
// its elements with no gap. That confirms the count, and every offset and length
// but the last. It notes keys out of order, and the subtrees that p points to.
func (c *checker) checkPage(p page, low, high []byte) bool {
	if !p.holdsElements() {
		return false
	}
	next, key := contentsAt+p.count()*elementBytes, low
	for i := range p.count() {
		at := contentsAt + i*elementBytes
		e := (*element)(p[at:])
		offset, keyBytes, valueBytes := e.sizes(p.kind())
		start, middle, end := at+offset, at+offset+keyBytes, at+offset+keyBytes+valueBytes
		if start != next || end > uint64(len(p)) {
			return false
		}
		if order := bytes.Compare(p[start:middle], key); order < 0 || order == 0 && i > 0 {
			c.disordered = true
		}
		next, key = end, p[start:middle]
		switch value := p[middle:end]; {
		case p.kind() == branchPage:
			kept := bytes.Clone(key)
			if i > 0 {
				c.below[len(c.below)-1].high = kept
			}
			c.below = append(c.below, subtree{e.child(), kept, high})
		case !e.isBucket():
			c.visit(value)
		case len(value) >= inlinePageAt && native.Uint64(value) != 0:
			c.below = append(c.below, subtree{id: native.Uint64(value)})
		case len(value) < inlinePageAt+contentsAt || !c.checkPage(value[inlinePageAt:], nil, nil):
			return false
		}
	}
	if p.count() > 0 && high != nil && bytes.Compare(key, high) >= 0 {
		c.disordered = true
	}
	return true
}

// checkFreeList checks that the list has exactly the pages that the tree does not.
func (c *checker) checkFreeList(id uint64) error {
	p, err := c.read(id)
	if err != nil {
		return err
	}
	free, ok := p.freeList()
	if !ok {
		return corrupt("the free list in page %d is malformed", id)
	}
	for _, id := range free {
		if err := c.claim(id); err != nil {
			return err
		}
	}
	if lost := slices.Index(c.used[metaPages:], false); lost >= 0 {
		return corrupt("page %d is neither in use nor free, as in a copy of a file that was being written", metaPages+lost)
	}
	return nil
}

// read claims a page and its overflow pages, and returns them until the next call.
func (c *checker) read(id uint64) (page, error) {
	if err := c.claim(id); err != nil {
		return nil, err
	}
	p, err := c.load(id, id)
	if err != nil {
		return nil, err
	}
	if p.id() != id {
		return nil, corrupt("page %d is overwritten", id)
	}
	for i := range p.overflow() {
		if err := c.claim(id + 1 + i); err != nil {
			return nil, err
		}
	}
	return c.load(id, id+p.overflow())
}

// load returns the pages from first to last, which the file has.
func (c *checker) load(first, last uint64) (page, error) {
	if first < c.bufferID || (last+1-c.bufferID)*c.pageBytes > uint64(len(c.buffer)) {
		size := int((min(last+1+readAhead, uint64(len(c.used))) - first) * c.pageBytes)
		c.buffer, c.bufferID = slices.Grow(c.buffer[:0], size)[:size], first
		if _, err := c.file.ReadAt(c.buffer, int64(first*c.pageBytes)); err != nil {
			return nil, err
		}
	}
	return c.buffer[(first-c.bufferID)*c.pageBytes : (last+1-c.bufferID)*c.pageBytes], nil
}

func (c *checker) claim(id uint64) error {
	if id < metaPages || id >= uint64(len(c.used)) || c.used[id] {
		return corrupt("page %d is out of range or has two uses", id)
	}
	c.used[id] = true
	return nil
}
