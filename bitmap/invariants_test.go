package bitmap

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// requireHolds checks b's structure, and that it holds just the sorted want.
func requireHolds(t testing.TB, b *Bitmap, want []uint64) {
	t.Helper()
	require.NoError(t, b.check())
	require.Equal(t, uint64(len(want)), b.Count())
	got := slices.AppendSeq(make([]uint64, 0, len(want)), b.All())
	require.True(t, slices.Equal(want, got), "All yields other IDs")
}

func (b *Bitmap) check() error {
	if err := b.loose.check(); err != nil {
		return err
	}
	for ids := b.loose.flatten(); len(ids) > 0; {
		base := baseOf(ids[0])
		n := runLen(ids, base)
		if n > maxLoose || b.pages.find(base) != nil {
			return fmt.Errorf("block %d should not have %d loose IDs", base, n)
		}
		ids = ids[n:]
	}
	if b.pages == nil {
		return nil
	}
	return b.pages.check()
}

func (t *table) check() error {
	if err := t.bases.check(); err != nil {
		return err
	}
	var count uint64
	for p := range t.all() {
		if err := p.check(); err != nil {
			return err
		}
		count += uint64(p.len)
	}
	linked := 0
	for _, p := range t.buckets {
		for ; p != nil; p = p.next {
			linked++
		}
	}
	if n := t.len(); n == 0 || n != linked || count != t.count || len(t.buckets) < 2*n || len(t.buckets) > 16*n {
		return fmt.Errorf("%d pages, %d linked, %d buckets; %d IDs, %d counted", n, linked, len(t.buckets), count, t.count)
	}
	return nil
}

func (p *page) check() error {
	ok := p.len >= minPage && p.len <= maxOffsets && p.len == len(p.offsets) &&
		ascending(p.offsets) && cap(p.offsets) <= 2*p.len+1
	if p.bits != nil {
		ok = p.len >= minDense && p.len == int(p.bits.Count()) && p.offsets == nil
	}
	if !ok {
		return fmt.Errorf("page %d is malformed with %d IDs", p.base, p.len)
	}
	return nil
}

func (t *tree) check() error {
	if n := len(t.flatten()); n != t.len {
		return fmt.Errorf("the tree has %d IDs and counts %d", n, t.len)
	}
	_, err := t.root.check(0, math.MaxUint64, 0)
	return err
}

// check returns the height of a node that covers the IDs from lo to hi.
func (n *node) check(lo, hi uint64, least int) (height int, err error) {
	size := len(n.ids)
	if size < least || size > maxNode || !ascending(n.ids) || lo != baseOf(lo) || size > 0 && (n.ids[0] < lo || n.ids[size-1] > hi) {
		return 0, fmt.Errorf("the node from %d to %d is malformed with %d entries", lo, hi, size)
	}
	if n.kids != nil && (len(n.kids) != size || size < 2 || n.ids[0] != lo) {
		return 0, fmt.Errorf("the inner node at %d is malformed", lo)
	}
	for i := range n.kids {
		last := hi
		if i+1 < size {
			last = n.ids[i+1] - 1
		}
		below, err := n.kids[i].check(n.ids[i], last, minNode)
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
