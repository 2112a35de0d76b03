package boltstore

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

// By default bbolt saves its whole list of free pages in every commit, which
// after a large sweep is most of the commit. A store saves it only when it
// closes, so a backup has none, and nor has the file after a crash.

func (t *tree) hasFreeList() bool { return t.header.FreeList != noFreeList }

// checkFreeList checks that a saved list has exactly the pages that the tree
// does not.
func (t *tree) checkFreeList() error {
	if !t.hasFreeList() {
		return nil
	}
	p, err := t.read(t.header.FreeList, t.header.FreeList)
	if err != nil {
		return err
	}
	free, ok := p.freeList()
	if !ok {
		return fmt.Errorf("%w: the free list in page %d is malformed", ErrCorrupt, t.header.FreeList)
	}
	for _, id := range free {
		if err := t.claim(id); err != nil {
			return err
		}
	}
	if lost := t.unused(); len(lost) > 0 {
		return fmt.Errorf("%w: page %d is neither in use nor free, as in a copy of a file that was being written", ErrCorrupt, lost[0])
	}
	return nil
}

func (t *tree) unused() (ids []uint64) {
	for id := uint64(headerPages); id < t.header.Pages; id++ {
		if !t.used[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

// saveFreeList gives a file that has no list the one that the walk found. bbolt
// would find it by a slower walk of its own, which panics at a damaged key.
//
// It commits as bbolt does: first to pages that are free, and once those are on
// disk, to the older header.
func (t *tree) saveFreeList() error {
	file, err := os.OpenFile(t.file.Name(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	h, free := t.header, t.unused()
	pages := freeListPages(len(free), int(h.PageSize))
	if i, ok := findRun(free, pages); ok { // so that a full disk will do
		h.FreeList = free[i]
		free = slices.Delete(free, i, i+pages)
	} else {
		h.FreeList, h.Pages = h.Pages, h.Pages+uint64(pages)
	}
	h.Commit++
	for _, p := range []page{newFreeList(h.FreeList, pages, int(h.PageSize), free), h.page(1 - t.headerID)} {
		if _, err = file.WriteAt(p, int64(p.id()*t.pageBytes)); err == nil {
			err = file.Sync()
		}
		if err != nil {
			return errors.Join(err, file.Close())
		}
	}
	t.header, t.headerID = h, 1-t.headerID
	return file.Close()
}

// findRun returns where n consecutive numbers start among ids, which increase.
func findRun(ids []uint64, n int) (start int, ok bool) {
	for i := 0; i+n <= len(ids); i++ {
		if ids[i+n-1]-ids[i] == uint64(n-1) {
			return i, true
		}
	}
	return 0, false
}
