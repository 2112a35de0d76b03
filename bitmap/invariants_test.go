package bitmap

import (
	"fmt"
	"testing"

	"github.com/sysalgo/sysalgo/bitmap/internal/btree"
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// requireHolds checks b's structure, and that it holds just the sorted want.
func requireHolds(t testing.TB, b *Bitmap, want []uint64) {
	t.Helper()
	if err := b.check(); err != nil {
		t.Fatal(err)
	}
	n := 0
	for id := range b.All() {
		if n == len(want) || id != want[n] {
			t.Fatalf("All yields %d in place %d of %d", id, n, len(want))
		}
		n++
	}
	if n != len(want) || b.Count() != uint64(n) {
		t.Fatalf("the set yields %d IDs and counts %d, want %d", n, b.Count(), len(want))
	}
}

// requireCompact also checks that each block is in its smallest form.
func requireCompact(t testing.TB, b *Bitmap, want []uint64) {
	t.Helper()
	requireHolds(t, b, want)
	for _, p := range flatten(&b.pages.Tree) {
		ids := want[sorted.CountBelow(want, p.Base):sorted.CountUpTo(want, p.Base+page.MaxOffset)]
		runs := 1
		for i := 1; i < len(ids); i++ {
			runs += sorted.One(ids[i] != ids[i-1]+1)
		}
		_, inRuns := p.Size()
		if size := len(p.AppendContainer(nil)) - 2*sorted.One(inRuns); size != min(2*len(ids), 4*runs, blockBytes) {
			t.Fatalf("%d IDs in %d runs take %d bytes", len(ids), runs, size)
		}
	}
}

func flatten[T any](t *btree.Tree[T]) (all []T) {
	var s btree.Stream[T]
	for s.Start(t, 0); len(s.Rest) > 0; {
		all = append(all, s.Take(len(s.Rest))...)
	}
	return all
}

func (b *Bitmap) check() error {
	ids, pages := flatten(&b.loose.Tree), flatten(&b.pages.Tree)
	if n := uint64(len(ids)) + btree.CountMembers(pages); n != b.count {
		return fmt.Errorf("the set has %d IDs and counts %d", n, b.count)
	}
	for len(ids) > 0 {
		base := page.BaseOf(ids[0])
		n := btree.BlockLen(ids, base)
		if n > page.MaxLoose || b.pages.Find(base) != nil || b.mask&maskOf(base) == 0 {
			return fmt.Errorf("block %d should not have %d loose IDs", base, n)
		}
		ids = ids[n:]
	}
	for _, p := range pages {
		if !wellFormed(p) || b.pages.Find(p.Base) == nil || b.mask&maskOf(p.Base) == 0 {
			return fmt.Errorf("page %d is malformed with %d IDs", p.Base, p.Count)
		}
	}
	return nil
}

// wellFormed puts a page through the checks that a loaded one gets.
func wellFormed(p page.Page) bool {
	s := page.NewScratch()
	defer s.Release()
	n, inRuns := p.Size()
	if p.Unchecked() {
		return true
	}
	if p.Count < page.MinCount || inRuns && n > maxRuns || p.Bytes() > blockBytes*5/4 {
		return false
	}
	return s.Check(borrowed(&p)) == nil
}

func borrowed(p *page.Page) *page.Page {
	n, inRuns := p.Size()
	data := p.AppendContainer(nil)[2*sorted.One(inRuns):]
	var q page.Page
	if !inRuns && len(data) == blockBytes && n <= maxData { // sparse bits are no Roaring container
		data = nil
		for _, off := range p.List(make([]uint16, n+2*page.Slack), 0) {
			data = le.AppendUint16(data, off)
		}
	}
	q.Borrow(p.Base, data, int(p.Count), inRuns)
	return &q
}
