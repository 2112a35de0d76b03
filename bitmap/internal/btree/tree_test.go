package btree

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func generate(n int, id func(i int) uint64) []uint64 {
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = id(i)
	}
	return ids
}

func sortedSet(ids []uint64) []uint64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// requireHolds checks the structure of a tree, and that its items have just the sorted IDs.
func requireHolds[T any](t *testing.T, tree *Tree[T], k *kind[T], want []uint64) (height int) {
	t.Helper()
	height, err := tree.check(k, 0, math.MaxUint64, true)
	require.NoError(t, err)
	var got []uint64
	var s Stream[T]
	for s.Start(tree, 0); len(s.Rest) > 0; {
		got = append(got, k.id(&s.Take(1)[0]))
	}
	require.True(t, slices.Equal(want, got))
	return height
}

func TestIDsAgainstMap(t *testing.T) {
	var ids IDs
	r, model, tallest := newRand(1), map[uint64]bool{}, 0
	for _, insertChance := range []float64{0.9, 0.1, 0.6, 0} {
		for range 40000 {
			id := r.Uint64N(30000) << 14
			had := model[id]
			ok := ids.Has(id) == had
			if r.Float64() < insertChance {
				model[id], ok = true, ok && (ids.Insert(id) == 0) == had
			} else {
				delete(model, id)
				ok = ok && (ids.Delete(id, id) == 1) == had
			}
			if !ok {
				t.Fatalf("the presence of %d is not %v", id, had)
			}
		}
		clone := ids.Clone()
		tallest = max(tallest, requireHolds(t, &clone, idKind, slices.Sorted(maps.Keys(model))))
	}
	require.Equal(t, 2, tallest)
}

func TestPagesBuiltAndEdited(t *testing.T) {
	for _, n := range []int{0, 1, maxLeafPages, maxLeafPages + 1, 5 * maxLeafPages, maxChildren * maxLeafPages * 9 / 8} {
		bases := generate(n, func(i int) uint64 { return uint64(2*i) << page.BlockBits })
		var inserted, built Pages
		w := PagesBuilder()
		for _, base := range bases {
			inserted.Insert(page.Page{Base: base, Count: 1})
			if w.Items = append(w.Items, page.Page{Base: base, Count: 1}); w.Full() {
				w.Flush()
			}
		}
		built.Tree = w.Finish()
		for _, pages := range []*Pages{&inserted, &built} {
			if requireHolds(t, &pages.Tree, pageKind, bases); n > 4 {
				require.EqualValues(t, n-4, pages.Delete(bases[2], bases[n-3]))
				requireHolds(t, &pages.Tree, pageKind, slices.Concat(bases[:2], bases[n-2:]))
			}
		}
	}
}

func TestFindAmongHoles(t *testing.T) {
	for present := range 1 << 9 {
		var pages []page.Page
		for block := range uint64(9) {
			if present>>block&1 != 0 {
				pages = append(pages, page.Page{Base: (block + 1) << page.BlockBits})
			}
		}
		for block := range 11 {
			want := bits.OnesCount(uint(present<<1) & (1<<block - 1))
			if got := PagesBelow(pages, uint64(block)<<page.BlockBits); got != want {
				t.Fatalf("of the blocks %b, %d are below %d, not %d", present<<1, want, block, got)
			}
		}
	}
}

// check returns the height of a node that covers the IDs from lo to hi.
func (t *Tree[T]) check(s *kind[T], lo, hi uint64, isRoot bool) (height int, err error) {
	ids := generate(len(t.items), func(i int) uint64 { return s.id(&t.items[i]) })
	if t.inner != nil {
		if ids = t.inner.starts; t.items != nil || len(ids) != len(t.inner.children) || len(ids) < 2 || ids[0] != lo {
			return 0, fmt.Errorf("the inner node at %d is malformed", lo)
		}
	}
	n, most := t.fill(s)
	if n < most/4 && !isRoot || n > most || !sorted.Ascending(ids) || lo != page.BaseOf(lo) || n > 0 && (ids[0] < lo || ids[n-1] > hi) {
		return 0, fmt.Errorf("the node from %d to %d is malformed with %d entries", lo, hi, n)
	}
	for i := 0; i < n && t.inner != nil; i++ {
		last := hi
		if i+1 < n {
			last = ids[i+1] - 1
		}
		below, err := t.inner.children[i].check(s, ids[i], last, false)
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
