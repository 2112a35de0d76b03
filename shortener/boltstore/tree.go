package boltstore

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
)

// A tree is what a walk over a bbolt file has found.
//
// bbolt trusts its file. Given a damaged free list it writes over live pages,
// and given a loop in the tree it overflows the stack. The walk looks for those
// first. It leaves keys and values to their checksums.
type tree struct {
	file      *os.File
	header    header // the one that bbolt will go by
	headerID  uint64 // the page that has it
	pageBytes uint64

	used       []bool // by page; each has exactly one use
	tally      tally  // of every value
	disordered bool   // some key is out of its place

	window   []byte // the pages that were read last
	windowID uint64 // the first of them
}

// windowBytes is the most that is read ahead.
const windowBytes = 128 << 10

// A subtree is a page that is yet to be checked. Its keys belong at or above
// low, and below high unless that is nil.
type subtree struct {
	id        uint64
	low, high []byte
}

// checkFile checks the header, the file's size, the layout of every page in the
// tree, and the free list if there is one.
func checkFile(file *os.File) (*tree, error) {
	t := &tree{file: file}
	for _, check := range []func() error{t.checkHeader, t.checkPages, t.checkFreeList} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// checkHeader picks the later of the sound headers, as bbolt does. A power cut
// can tear the one that is being written. Its commit was not acknowledged then,
// and it wrote to no page that the other header needs.
func (t *tree) checkHeader() error {
	info, err := t.file.Stat()
	if err != nil {
		return err
	}
	first, firstOK := t.headerAt(0)
	second, secondOK := t.headerAt(int64(first.PageSize))
	if !firstOK { // then only the second knows the size of a page, so try those that bbolt does
		secondOK = false
		for at := int64(1 << 10); at <= 16<<20 && !secondOK; at *= 2 {
			second, secondOK = t.headerAt(at)
		}
	}
	switch {
	case secondOK && (!firstOK || second.Commit > first.Commit):
		t.header, t.headerID = second, 1
	case firstOK:
		t.header = first
	default:
		return fmt.Errorf("%w: the file does not start with the header of a store", ErrCorrupt)
	}
	t.pageBytes = uint64(t.header.PageSize)
	has := uint64(info.Size()) / t.pageBytes
	if has < t.header.Pages {
		return fmt.Errorf("%w: the file is cut short, to %d of its %d pages", ErrCorrupt, has, t.header.Pages)
	}
	t.used = make([]bool, t.header.Pages)
	return nil
}

// headerAt reads the header at an offset, and reports whether it is sound.
func (t *tree) headerAt(offset int64) (h header, ok bool) {
	p := make(page, headerBytes)
	if _, err := t.file.ReadAt(p, offset); err != nil {
		return h, false
	}
	h, ok = p.header()
	return h, ok && (offset == 0 || offset == int64(h.PageSize))
}

// checkPages checks every page under the root, one level at a time. Each level
// is read in the order of the file, and neighbours in one call.
func (t *tree) checkPages() error {
	for level := []*subtree{{id: t.header.Root}}; len(level) > 0; {
		slices.SortFunc(level, func(a, b *subtree) int { return cmp.Compare(a.id, b.id) })
		var below []*subtree
		last := 0 // the furthest that is worth reading with this one
		for _, sub := range level {
			for last+1 < len(level) && level[last+1].id-sub.id < windowBytes/t.pageBytes {
				last++
			}
			p, err := t.read(sub.id, level[last].id)
			if err != nil {
				return err
			}
			var ok bool
			if below, ok = t.checkPage(below, p, sub); !ok {
				return fmt.Errorf("%w: page %d is malformed", ErrCorrupt, sub.id)
			}
		}
		level = below
	}
	return nil
}

// checkPage appends the subtrees that a branch or leaf points to, and reports
// whether it is well formed.
func (t *tree) checkPage(below []*subtree, p page, sub *subtree) (_ []*subtree, ok bool) {
	switch {
	case !p.isWellFormed():
		return nil, false
	case p.kind() == branchPage:
		return t.checkBranch(below, bytes.Clone(p), sub), true // the subtrees keep its keys
	}
	return t.checkLeaf(below, p, sub)
}

func (t *tree) checkBranch(below []*subtree, p page, sub *subtree) []*subtree {
	children := make([]subtree, p.count())
	var previous []byte
	for i := range p.count() {
		start, end := p.slot(i).branchKey()
		key := p[start:end]
		t.checkOrder(sub, previous, key)
		children[i] = subtree{id: p.slot(i).child(), low: key, high: sub.high}
		if i > 0 {
			children[i-1].high = key
		}
		below, previous = append(below, &children[i]), key
	}
	t.checkLast(sub, previous)
	return below
}

func (t *tree) checkLeaf(below []*subtree, p page, sub *subtree) (_ []*subtree, ok bool) {
	var previous []byte
	for i := range p.count() {
		s := p.slot(i)
		start, middle, end := s.leafPair()
		key, value := p[start:middle], p[middle:end]
		t.checkOrder(sub, previous, key)
		previous = key
		switch {
		case !s.isBucket():
			t.tally.add(value)
		case len(value) < inlinePageAt:
			return nil, false
		case native.Uint64(value) != 0:
			below = append(below, &subtree{id: native.Uint64(value)})
		default:
			if below, ok = t.checkPage(below, value[inlinePageAt:], new(subtree)); !ok {
				return nil, false
			}
		}
	}
	t.checkLast(sub, previous)
	return below, true
}

// checkOrder notes a key that does not follow the one before it in its page, or
// that is the page's first and lies below the subtree.
func (t *tree) checkOrder(sub *subtree, previous, key []byte) {
	if previous == nil && string(key) < string(sub.low) || previous != nil && string(key) <= string(previous) {
		t.disordered = true
	}
}

// checkLast notes a page's last key, if it has one, that lies above the subtree.
func (t *tree) checkLast(sub *subtree, key []byte) {
	if key != nil && sub.high != nil && string(key) >= string(sub.high) {
		t.disordered = true
	}
}

// read claims a page and its extra pages, and returns them until the next call.
// If it must go to the file, it reads on to the page ahead.
func (t *tree) read(id, ahead uint64) (page, error) {
	if err := t.claim(id); err != nil {
		return nil, err
	}
	p, err := t.load(id, id, ahead)
	if err != nil {
		return nil, err
	}
	if p.id() != id {
		return nil, fmt.Errorf("%w: page %d is overwritten", ErrCorrupt, id)
	}
	for i := range p.extra() {
		if err := t.claim(id + 1 + i); err != nil {
			return nil, err
		}
	}
	return t.load(id, id+p.extra(), ahead)
}

// load returns the pages from first to last, which the file has.
func (t *tree) load(first, last, ahead uint64) (page, error) {
	if first < t.windowID || last >= t.windowID+uint64(len(t.window))/t.pageBytes {
		last := max(last, min(ahead, t.header.Pages-1))
		size := int((last + 1 - first) * t.pageBytes)
		t.window, t.windowID = slices.Grow(t.window[:0], size)[:size], first
		if _, err := t.file.ReadAt(t.window, int64(first*t.pageBytes)); err != nil {
			return nil, err
		}
	}
	return t.window[(first-t.windowID)*t.pageBytes : (last+1-t.windowID)*t.pageBytes], nil
}

func (t *tree) claim(id uint64) error {
	if id < headerPages || id >= t.header.Pages || t.used[id] {
		return fmt.Errorf("%w: page %d is out of range or has two uses", ErrCorrupt, id)
	}
	t.used[id] = true
	return nil
}
