package quadtreebench

import (
	"cmp"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// beside races ours against our own code on its usual input.
func beside(s *measure.Session, name string, ours measure.Entrant, usualName string, usual measure.Entrant) {
	usual.Name, usual.Role = usualName, measure.Self
	s.Race(measure.Race{Name: name, Ops: ours.Ops, Ours: ours, Others: []measure.Entrant{usual}})
}

func growth(s *measure.Session) {
	centers := geodata.Places(s)
	large := scatter(centers, s.Size(10_000_000, 10_000), 2, 3)
	usual, queries := large[:len(large)/10], scatter(centers, s.Size(20_000, 200), 2, 4)

	beside(s, "Load, 10M points", building(s, loadTree, large), "1M points", building(s, loadTree, usual))
	tree, size := measure.Heap(func() *quadtree.Tree[int] { return loadTree(s, large) })
	s.Figure(measure.Figure{
		Name: "Memory after Load, 10M points", Unit: "bytes a point", Ours: size / float64(len(large)), AtMost: 40,
		Others: []measure.Value{{Name: "1M points", Value: bytesEach(s, loadTree, usual)}},
	})
	small := loadTree(s, usual)
	beside(s, "Tree, 10 nearest of 10M", measure.Entrant{Ops: len(queries), Run: treeNearest(s, tree, queries)},
		"1M points", measure.Entrant{Run: treeNearest(s, small, queries)})
	beside(s, "Insert and Delete, among 10M", comeAndGo(s, tree, queries), "1M points", comeAndGo(s, small, queries))
}

func hostile(s *measure.Session) {
	const usualName = "scattered points"
	centers := geodata.Places(s)
	usual, queries := scatter(centers, s.Size(200_000, 2000), 2, 3), scatter(centers, s.Size(2000, 50), 2, 4)
	n := len(usual)

	sorted := slices.SortedFunc(slices.Values(usual), func(a, b point) int { return cmp.Compare(a.X, b.X) })
	spot := slices.Repeat(usual[:1], n)
	// Knots of 64 points, each one float away from the last.
	knots := slices.Clone(usual)
	for i := range knots {
		if i%64 != 0 {
			knots[i] = point{X: math.Nextafter(knots[i-1].X, 0), Y: knots[i-1].Y}
		}
	}
	churn := func(points []point) measure.Entrant { return comeAndGo(s, fillTree(s, nil), points) }
	usualBytes := []measure.Value{{Name: usualName, Value: bytesEach(s, fillTree, usual)}}
	for _, c := range []struct {
		name   string
		points []point
	}{{"sorted", sorted}, {"on one spot", spot}, {"in tight knots", knots}} {
		beside(s, "Insert and Delete, 200,000 "+c.name, churn(c.points), usualName, churn(usual))
		s.Figure(measure.Figure{Name: "Memory, 200,000 " + c.name, Unit: "bytes a point", Ours: bytesEach(s, fillTree, c.points), Others: usualBytes})
	}

	nearest := func(points, queries []point) measure.Entrant {
		return measure.Entrant{Ops: len(queries), Run: globeNearest(s, fillGlobe(s, points), queries)}
	}
	usualNearest := nearest(usual, queries)
	polar := func(n int, seed uint64) []point {
		points := scatter([]orb.Point{{}}, n, 20, seed)
		for i, p := range points {
			points[i] = point{X: math.Atan2(p.Y, p.X) * 180 / math.Pi, Y: 90 - math.Hypot(p.X, p.Y)}
		}
		return points
	}
	seam, city, antipode := []orb.Point{{180, -17}}, []orb.Point{{10, 50}}, []orb.Point{{-170, -50}}
	for _, c := range []struct {
		name            string
		points, queries []point
	}{
		{"all on one spot", spot, queries},
		{"around the pole", polar(n, 7), polar(len(queries), 8)},
		{"across the antimeridian", scatter(seam, n, 20, 7), scatter(seam, len(queries), 20, 8)},
		{"from the far side of the globe", scatter(city, n, 20, 7), scatter(antipode, len(queries), 20, 8)},
	} {
		beside(s, "Globe, 10 nearest, "+c.name, nearest(c.points, c.queries), usualName, usualNearest)
	}
}
