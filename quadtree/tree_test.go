package quadtree

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var inf, nan = math.Inf(1), math.NaN()

func newTree(t testing.TB, bounds Rect) *Tree[int] {
	tree, err := New[int](bounds)
	require.NoError(t, err)
	return tree
}

func values[P any](hits []Hit[P, int]) []int {
	var vs []int
	for _, hit := range hits {
		vs = append(vs, hit.Value)
	}
	return vs
}

func planeDistance(a, b Point) float64 { return hypot(a.X-b.X, a.Y-b.Y) }

func TestTreeAgainstScan(t *testing.T) {
	const largest, smallest = math.MaxFloat64, math.SmallestNonzeroFloat64
	for name, c := range map[string]struct {
		lo, hi float64
		pick   func(*rand.Rand) float64
	}{
		"uniform":         {-3, 100, func(r *rand.Rand) float64 { return r.Float64()*103 - 3 }},
		"cell borders":    {0, 16, func(r *rand.Rand) float64 { return float64(r.IntN(17)) }},
		"piles":           {0, 1, func(r *rand.Rand) float64 { return []float64{0, 1, 1, 1, 1, 0.5, r.Float64()}[r.IntN(7)] }},
		"adjacent floats": {1, 1 + 0x3p-52, func(r *rand.Rand) float64 { return 1 + float64(r.IntN(4))*0x1p-52 }},
		"one point":       {7, 7, func(*rand.Rand) float64 { return 7 }},
		"tiny":            {-9 * smallest, 9 * smallest, func(r *rand.Rand) float64 { return float64(r.IntN(19)-9) * smallest }},
		"huge":            {-largest, largest, func(r *rand.Rand) float64 { return (r.Float64()*2 - 1) * largest }},
		"every scale":     {-largest, largest, func(r *rand.Rand) float64 { return math.Ldexp(r.Float64()-0.5, r.IntN(2090)-1070) }},
		"rare outliers":   {0, 1e9, func(r *rand.Rand) float64 { return 5 + math.Ldexp(r.Float64(), -20+r.IntN(100)/99*r.IntN(45)) }},
	} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, uint64(len(name))))
			bounds := Rect{Point{c.lo, c.lo}, Point{c.hi, c.hi}}
			tree := newTree(t, bounds)
			pick := func() Point { return Point{c.pick(rng), c.pick(rng)} }
			exercise(t, rng, tree, pick, func(model []entry[Point]) {
				verify(t, &tree.index, bounds)
				for i := range 12 {
					from := pick()
					if i == 0 {
						from.X = -1000
					}
					checkNearest(t, rng, tree.AppendNearest, model, from, planeDistance, 0)
					a, b := pick(), pick()
					checkRect(t, tree, model, Rect{Point{min(a.X, b.X), min(a.Y, b.Y)}, Point{max(a.X, b.X), max(a.Y, b.Y)}})
				}
			})
		})
	}
}

func checkRect(t *testing.T, tree *Tree[int], model []entry[Point], r Rect) {
	count := 0
	want := occurrences(pairs(model), func(p Point) bool {
		in := p.X >= r.Min.X && p.X <= r.Max.X && p.Y >= r.Min.Y && p.Y <= r.Max.Y
		count += bit(in)
		return in
	})
	sameCounts(t, want, occurrences(tree.InRect(r), nil), "%v", r)
	require.Equal(t, count, tree.Count(r), "%v", r)
}

// FuzzTree reads three bytes for each step: a count or a delete, and a point.
func FuzzTree(f *testing.F) {
	f.Add([]byte{60, 1, 1, 60, 255, 255, 0, 1, 1, 30, 128, 128, 0, 255, 255})
	f.Fuzz(func(t *testing.T, steps []byte) {
		bounds := Rect{Point{0, 0}, Point{255, 255}}
		tree, rng := newTree(t, bounds), rand.New(rand.NewPCG(1, 1))
		var model []entry[Point]
		for steps = steps[:min(len(steps), 90)]; len(steps) >= 3; steps = steps[3:] {
			p := Point{float64(steps[1]), float64(steps[2])}
			for v := range int(steps[0] % 64) {
				require.NoError(t, tree.Insert(p, v/2))
				model = append(model, entry[Point]{p, v / 2})
			}
			if steps[0]%64 == 0 {
				model = slices.DeleteFunc(model, func(e entry[Point]) bool {
					return e.at.X <= p.X && tree.Delete(e.at, e.value)
				})
			}
			verify(t, &tree.index, bounds)
			checkRect(t, tree, model, Rect{Point{p.X / 2, p.Y / 2}, p})
			checkNearest(t, rng, tree.AppendNearest, model, Point{p.Y, p.X}, planeDistance, 0)
		}
	})
}

func TestTreeDiagonal(t *testing.T) {
	tree := newTree(t, Rect{Max: Point{7, 7}})
	for i := range 8 {
		require.NoError(t, tree.Insert(Point{float64(i), float64(i)}, i))
	}
	for k, want := range map[int][]int{0: nil, 3: {5, 6, 4}, math.MaxInt: {5, 6, 4, 7, 3, 2, 1, 0}} {
		hits, err := tree.Nearest(Point{5.25, 5.25}, k)
		require.NoError(t, err)
		require.Equal(t, want, values(hits))
		require.LessOrEqual(t, cap(hits), 8)
	}
	hits, err := tree.AppendWithin(nil, Point{10, 11}, 5)
	require.NoError(t, err)
	require.Equal(t, []Hit[Point, int]{{Point{7, 7}, 7, 5}}, hits)

	require.Equal(t, 8, tree.Count(Rect{Point{-inf, -inf}, Point{inf, inf}}))
	for _, r := range []Rect{{Point{5, 0}, Point{2, 7}}, {Point{nan, 0}, Point{7, 7}}} {
		checkRect(t, tree, nil, r)
	}
}

func TestEmptyTree(t *testing.T) {
	for _, tree := range []*Tree[int]{newTree(t, world), {}} {
		require.False(t, tree.Delete(Point{}, 0))
		require.False(t, tree.Delete(Point{nan, inf}, 0))
		hits, err := tree.Nearest(Point{}, math.MaxInt)
		require.NoError(t, err)
		require.Empty(t, hits)
		checkRect(t, tree, nil, world)
		require.NoError(t, tree.Load(pairs[Point](nil)))
		require.Equal(t, []Rect{tree.bounds}, slices.Collect(tree.Cells()))
	}
}

func TestTreeRefusesBadInput(t *testing.T) {
	_, err := New[int](Rect{Max: Point{inf, 1}})
	require.EqualError(t, err, "quadtree: bounds {{0 0} {+Inf 1}} are not finite")
	_, err = New[int](Rect{Min: Point{nan, 0}})
	require.ErrorContains(t, err, "NaN")
	_, err = New[int](Rect{Min: Point{2, 0}, Max: Point{1, 1}})
	require.EqualError(t, err, "quadtree: bounds {{2 0} {1 1}} have Min above Max")

	tree := newTree(t, Rect{Max: Point{1, 1}})
	require.NoError(t, tree.Insert(Point{1, 1}, 1))
	require.EqualError(t, tree.Insert(Point{2, 0}, 0), "quadtree: point {2 0} is outside the bounds {{0 0} {1 1}}")
	require.ErrorContains(t, tree.Insert(Point{0, nan}, 0), "NaN")
	require.ErrorContains(t, tree.Insert(Point{-inf, 0}, 0), "-Inf")
	require.ErrorContains(t, tree.Load(pairs(append(make([]entry[Point], 5000), entry[Point]{at: Point{0, 3}}))), "item 5000: point {0 3}")
	require.Equal(t, 1, tree.Len())

	dst := make([]Hit[Point, int], 1)
	for want, c := range map[string]struct {
		p      Point
		k      int
		radius float64
	}{
		"point {NaN 0}":  {Point{nan, 0}, 1, 1},
		"point {0 +Inf}": {Point{0, inf}, 1, 1},
		"results -1":     {Point{}, -1, 1},
		"radius -2":      {Point{}, 1, -2},
		"radius NaN":     {Point{}, 1, nan},
	} {
		got, err := tree.AppendNearest(dst, c.p, c.k, c.radius, nil)
		require.ErrorContains(t, err, want)
		require.Equal(t, dst, got)
	}
}

func TestCellsTileTheBounds(t *testing.T) {
	tree, rng := newTree(t, Rect{Max: Point{1024, 1024}}), rand.New(rand.NewPCG(2, 2))
	for i := range 2000 {
		require.NoError(t, tree.Insert(Point{700 + rng.Float64()*9, 3 + rng.Float64()*9}, i))
	}
	cells, area := slices.Collect(tree.Cells()), 0.0
	for i, cell := range cells {
		area += (cell.Max.X - cell.Min.X) * (cell.Max.Y - cell.Min.Y)
		require.LessOrEqual(t, tree.Count(cell), leafSize)
		for _, other := range cells[:i] {
			require.False(t, other.owns(cell.center()) || cell.owns(other.center()))
		}
	}
	require.Equal(t, 1024.0*1024, area)
}

func TestTreeCloneAndClear(t *testing.T) {
	tree := newTree(t, world)
	var model []entry[Point]
	for i := range 500 {
		model = append(model, entry[Point]{Point{float64(i % 4), float64(i % 90 * (i % 2))}, i})
	}
	require.NoError(t, tree.Load(pairs(model)))
	require.True(t, tree.Delete(Point{}, 0))
	clone := tree.Clone()
	for _, e := range model[1:400] {
		require.True(t, tree.Delete(e.at, e.value))
	}
	tree.Clear()
	require.Zero(t, tree.Len())
	require.NoError(t, tree.Insert(Point{180, 90}, 1))
	verify(t, &clone.index, world)
	checkRect(t, clone, model[1:], world)
}

// TestLoopsStop relies on the runtime, which panics if a loop is resumed after a break.
func TestLoopsStop(t *testing.T) {
	tree, globe, tracker := newTree(t, world), new(Globe[int]), new(Tracker[int])
	for i := range 3600 {
		p := LatLon{float64(i%90) - 45, float64(i)/10 - 180}
		require.NoError(t, tree.Insert(toPoint(p), i))
		require.NoError(t, globe.Insert(p, i))
		require.NoError(t, tracker.Set(i, p))
	}
	for _, stop := range []int{1, 7} {
		seen := 0
		step := func() bool { seen++; return seen%stop == 0 }
		for range tree.All() {
			if step() {
				break
			}
		}
		for range tree.InRect(Rect{Point{-170, -40}, Point{170, 40}}) {
			if step() {
				break
			}
		}
		for range globe.InBox(Box{-90, 100, 90, -100}) {
			if step() {
				break
			}
		}
		for range globe.Cells() {
			if step() {
				break
			}
		}
		for range tracker.All() {
			if step() {
				break
			}
		}
		require.Equal(t, 5*stop, seen)
	}
}
