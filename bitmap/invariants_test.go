package bitmap

import (
	"fmt"
	"math"
	"testing"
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
	for _, p := range flatten(&b.pages.tree) {
		ids := want[countBelow(want, p.base):countUpTo(want, p.base+maxOffset)]
		runs := 1
		for i := 1; i < len(ids); i++ {
			runs += one(ids[i] != ids[i-1]+1)
		}
		if size := 2*len(p.data) + blockBytes*one(p.form == asBits); size != min(2*len(ids), 4*runs, blockBytes) {
			t.Fatalf("%d IDs in %d runs take %d bytes", len(ids), runs, size)
		}
	}
}

func flatten[T any](t *tree[T]) (all []T) {
	if t.inner == nil {
		return t.items
	}
	for i := range t.inner.kids {
		all = append(all, flatten(&t.inner.kids[i])...)
	}
	return all
}

func (b *Bitmap) check() error {
	if _, err := b.loose.check(looseShape, 0, math.MaxUint64, true); err != nil {
		return err
	}
	if _, err := b.pages.check(tableShape, 0, math.MaxUint64, true); err != nil {
		return err
	}
	ids, pages := flatten(&b.loose.tree), flatten(&b.pages.tree)
	if n := uint64(len(ids)) + countPages(pages); n != b.count {
		return fmt.Errorf("the set has %d IDs and counts %d", n, b.count)
	}
	for len(ids) > 0 {
		base := baseOf(ids[0])
		n := blockLen(ids, base)
		if n > maxLoose || b.pages.find(base) != nil || b.marks&mark(base) == 0 {
			return fmt.Errorf("block %d should not have %d loose IDs", base, n)
		}
		ids = ids[n:]
	}
	for _, p := range pages {
		if !p.wellFormed() || b.pages.find(p.base) == nil || b.marks&mark(p.base) == 0 {
			return fmt.Errorf("page %d is malformed with %d IDs in form %d", p.base, p.count, p.form)
		}
	}
	return nil
}

func (p *page) wellFormed() bool {
	n := int(p.count)
	if p.form == asBits {
		return n >= minDense && n == int(p.bits.Count()) && p.data == nil
	}
	if p.bits != nil || n < minPage || len(p.data) > maxData || cap(p.data) > 2*len(p.data)+4 {
		return false
	}
	if p.form == asOffsets {
		return n == len(p.data) && ascending(p.data)
	}
	for i := 0; i < len(p.data); i += 2 {
		if p.data[i] > p.data[i+1] || i > 0 && int(p.data[i]) <= int(p.data[i-1])+1 {
			return false
		}
		n -= int(p.data[i+1]-p.data[i]) + 1
	}
	return n == 0
}

// check returns the height of a node that covers the IDs from lo to hi.
func (t *tree[T]) check(s *shape[T], lo, hi uint64, isRoot bool) (height int, err error) {
	ids := generate(len(t.items), func(i int) uint64 { return s.id(&t.items[i]) })
	if t.inner != nil {
		if ids = t.inner.starts; t.items != nil || len(ids) != len(t.inner.kids) || len(ids) < 2 || ids[0] != lo {
			return 0, fmt.Errorf("the inner node at %d is malformed", lo)
		}
	}
	n, most := t.fill(s)
	if n < most/4 && !isRoot || n > most || !ascending(ids) || lo != baseOf(lo) || n > 0 && (ids[0] < lo || ids[n-1] > hi) {
		return 0, fmt.Errorf("the node from %d to %d is malformed with %d entries", lo, hi, n)
	}
	for i := 0; i < n && t.inner != nil; i++ {
		last := hi
		if i+1 < n {
			last = ids[i+1] - 1
		}
		below, err := t.inner.kids[i].check(s, ids[i], last, false)
		if err != nil {
			return 0, err
		}
		if i > 0 && below+1 != height {
			return 0, fmt.Errorf("the node at %d is unbalanced", lo)
		}
		height = below + 1
	}
	return height, nil
}
