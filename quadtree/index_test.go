package quadtree

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"
)

// verify checks every promise of the layout.
func verify[T comparable](t *testing.T, x *index[T], bounds Rect) {
	t.Helper()
	overflow := 0
	var walk func(n *node[T], slot Rect)
	walk = func(n *node[T], slot Rect) {
		if n.empty() {
			return
		}
		if !slot.covers(&n.box) {
			t.Fatalf("box %v reaches outside its slot %v", n.box, slot)
		}
		for _, it := range n.items {
			if !n.box.holds(it.point) {
				t.Fatalf("box %v does not hold %v", n.box, it.point)
			}
		}
		if n.overflows() {
			require.Equal(t, n.box.Min, n.box.Max, "an overfull leaf is one point")
			if values := x.overflow[n.box.Min]; values != nil {
				overflow++
				require.Len(t, values.places, len(n.items))
			}
		}
		b := n.branch
		if b == nil {
			return
		}
		count, used := 0, 0
		for q := range b.children {
			child := &b.children[q]
			if child.empty() {
				continue
			}
			count += child.len()
			used++
			if n.child(child.box.Min) != child || n.child(child.box.Max) != child || !n.box.covers(&child.box) {
				t.Fatalf("box %v does not belong in quarter %d of %v", child.box, q, b.cell)
			}
			walk(child, b.cell.quarter(n.mid, q))
		}
		if n.count != count || count <= mergeSize || used < 2 || b.cell != slot.narrow(n.box) {
			t.Fatalf("branch %v counts %d and has %d items in %d quarters", b.cell, n.count, count, used)
		}
	}
	walk(&x.root, bounds)
	require.Len(t, x.overflow, overflow, "only overflow leaves have an index")
}

// An entry is an item of the model, which is a plain slice.
type entry[P comparable] struct {
	at    P
	value int
}

func pairs[P comparable](entries []entry[P]) iter.Seq2[P, int] {
	return func(yield func(P, int) bool) {
		for _, e := range entries {
			if !yield(e.at, e.value) {
				return
			}
		}
	}
}

func occurrences[P comparable](items iter.Seq2[P, int], keep func(P) bool) map[entry[P]]int {
	counts := map[entry[P]]int{}
	for p, v := range items {
		if keep == nil || keep(p) {
			counts[entry[P]{p, v}]++
		}
	}
	return counts
}

// sameCounts calls testify, which is slow on large maps, only to show a difference.
func sameCounts[P comparable](t *testing.T, want, got map[entry[P]]int, message ...any) {
	t.Helper()
	if !maps.Equal(want, got) {
		require.Equal(t, want, got, message...)
	}
}

type mutable[P comparable] interface {
	Insert(P, int) error
	Load(iter.Seq2[P, int]) error
	Delete(P, int) bool
	Len() int
	All() iter.Seq2[P, int]
}

// exercise grows and shrinks a tree beside the model, and calls check on the way.
func exercise[P comparable](t *testing.T, rng *rand.Rand, tree mutable[P], pick func() P, check func([]entry[P])) {
	var model []entry[P]
	for round := range max(rounds(12), 3) { // the second round is the first to load
		var fresh []entry[P]
		for range rng.IntN(500) {
			fresh = append(fresh, entry[P]{pick(), rng.IntN(40)})
		}
		if round%4 == 1 {
			require.NoError(t, tree.Load(pairs(fresh)))
		} else {
			for _, e := range fresh {
				require.NoError(t, tree.Insert(e.at, e.value))
			}
		}
		model = append(model, fresh...)
		deletes := rng.IntN(len(model)/4 + 1)
		if round%4 == 0 {
			deletes = rng.IntN(len(model) + 1)
		}
		for range deletes {
			e := model[rng.IntN(len(model))]
			if rng.IntN(8) == 0 {
				e.at = pick()
			}
			i := slices.Index(model, e)
			if tree.Delete(e.at, e.value) != (i >= 0) {
				t.Fatalf("Delete(%v) should report %v", e, i >= 0)
			}
			if i >= 0 {
				model = slices.Delete(model, i, i+1)
			}
		}
		require.Equal(t, len(model), tree.Len())
		sameCounts(t, occurrences(pairs(model), nil), occurrences(tree.All(), nil))
		check(model)
	}
	for _, e := range model {
		require.True(t, tree.Delete(e.at, e.value))
	}
	check(nil)
}

// A finder is an AppendNearest method.
type finder[P any] func([]Hit[P, int], P, int, float64, func(int) bool) ([]Hit[P, int], error)

// checkNearest compares a search of random shape with a linear scan.
func checkNearest[P comparable](t *testing.T, rng *rand.Rand, find finder[P], model []entry[P], from P, distance func(a, b P) float64, tolerance float64) {
	t.Helper()
	k := []int{1, 3, 10, fewHits, fewHits + 1, 150, math.MaxInt}[rng.IntN(7)]
	radius := math.Inf(1)
	if len(model) > 0 && rng.IntN(2) == 0 {
		radius = distance(from, model[rng.IntN(len(model))].at) // puts a point on the rim
	}
	var keep func(int) bool
	if rng.IntN(3) == 0 {
		keep = func(v int) bool { return v%5 == 0 }
	}
	var want []float64
	allowed := map[entry[P]]int{}
	for _, e := range model {
		if d := distance(from, e.at); d <= radius && (keep == nil || keep(e.value)) {
			want = append(want, d)
			allowed[e]++
		}
	}
	slices.Sort(want)
	want = want[:min(k, len(want))]

	first := Hit[P, int]{Value: -1, Distance: 1e300}
	hits, err := find([]Hit[P, int]{first}, from, k, radius, keep)
	require.NoError(t, err)
	require.Equal(t, first, hits[0])
	hits = hits[1:]
	query := fmt.Sprintf("from %v, k %d, radius %v", from, k, radius)
	require.Equal(t, len(want), len(hits), query)
	require.True(t, slices.IsSortedFunc(hits, func(a, b Hit[P, int]) int { return cmp.Compare(a.Distance, b.Distance) }), query)
	for i, hit := range hits {
		e := entry[P]{hit.Point, hit.Value}
		allowed[e]--
		if allowed[e] < 0 || hit.Distance != distance(from, hit.Point) || math.Abs(hit.Distance-want[i]) > tolerance {
			t.Fatalf("%s: hit %d is %v, and should be at %v", query, i, hit, want[i])
		}
	}
}

// An overflowMeter counts the items in each pass over an overflow leaf: to copy it, to index it,
// or to search it for want of an index.
type overflowMeter struct {
	steps int
	first *item[int]
	index *overflowIndex[int]
}

func (m *overflowMeter) read(x *index[int], at Point) {
	n := &x.root
	for n.branch != nil {
		n = n.child(at)
	}
	if !n.overflows() {
		return
	}
	first, index := &n.items[0], x.overflow[at]
	if first != m.first || index != m.index || index == nil || len(index.places) != len(n.items) {
		m.steps += len(n.items)
	}
	m.first, m.index = first, index
}

func TestOverflowLeafDeletesTheRightValueInLinearTime(t *testing.T) {
	const n = 5000
	var g Globe[int]
	spot, other := LatLon{48.85, 2.35}, LatLon{48.85, 2.36}
	for i := range n {
		if err := g.Insert(spot, i); err != nil {
			t.Fatal(err)
		}
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(n)
	var meter overflowMeter
	for i, v := range order {
		// A neighbour that comes and goes must not cost a pass over the leaf.
		if g.Insert(other, v) != nil || !g.Delete(spot, v) || g.Delete(spot, v) || !g.Delete(other, v) {
			t.Fatalf("value %d was not deleted exactly once", v)
		}
		meter.read(&g.index, toPoint(spot))
		if i == n-1000 {
			var left []int
			for _, v := range g.All() {
				left = append(left, v)
			}
			slices.Sort(left)
			require.Equal(t, slices.Sorted(slices.Values(order[i+1:])), left)
			verify(t, &g.index, world)
		}
	}
	require.Less(t, meter.steps, 3*n)
	require.Zero(t, g.Len())
	require.Nil(t, g.index.overflow)
	require.Nil(t, g.index.root.items)
}

func TestOverflowLeafWithNaNValues(t *testing.T) {
	var g Globe[float64]
	for i := range 200 {
		require.NoError(t, g.Insert(LatLon{}, float64(i)))
		require.NoError(t, g.Insert(LatLon{}, math.NaN()))
	}
	for i := range 200 {
		require.False(t, g.Delete(LatLon{}, math.NaN()))
		require.True(t, g.Delete(LatLon{}, float64(i)))
	}
	for _, v := range g.All() {
		require.True(t, math.IsNaN(v))
	}
	require.Equal(t, 200, g.Len())
}

func TestDeleteLetsGoOfTheValue(t *testing.T) {
	var g Globe[*[64]byte]
	require.NoError(t, g.Insert(LatLon{1, 1}, nil))
	require.NoError(t, g.Insert(LatLon{1, 2}, nil))
	v := new([64]byte)
	ref := weak.Make(v)
	require.NoError(t, g.Insert(LatLon{2, 2}, v))
	require.True(t, g.Delete(LatLon{2, 2}, v))
	runtime.GC()
	require.Nil(t, ref.Value())
	require.Equal(t, 2, g.Len())
}

func TestClosePointsNeedFewBranches(t *testing.T) {
	tree := newTree(t, Rect{Point{-math.MaxFloat64, -math.MaxFloat64}, Point{math.MaxFloat64, math.MaxFloat64}})
	for i := range leafSize + 1 {
		require.NoError(t, tree.Insert(Point{float64(i) * math.SmallestNonzeroFloat64, 0}, i))
	}
	for _, child := range tree.index.root.branch.children {
		require.Nil(t, child.branch)
	}
}

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}
