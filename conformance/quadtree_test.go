package conformance

import (
	"fmt"
	"slices"

	"github.com/sysalgo/sysalgo/quadtree"
)

var quadtreeTypes = []subject{
	saved[quadtree.Tracker[string], *quadtree.Tracker[string]]{
		add: func(t *quadtree.Tracker[string], i int) { _ = t.Set(key(i), position(i)) },
		list: func(t *quadtree.Tracker[string]) string {
			return eachItem(func(i int) string { return fmt.Sprint(t.Get(key(i))) }) + fmt.Sprint(t.Nearest(position(-1), 40))
		},
		shared: true,
	},
	saved[quadtree.Zones[int], *quadtree.Zones[int]]{
		add: func(z *quadtree.Zones[int], i int) { z.Set(i, triangleAround(position(i))) },
		list: func(z *quadtree.Zones[int]) string {
			return eachItem(func(i int) []int { return z.AppendAt(nil, position(i)) })
		},
		shared: true,
	},
	saved[quadtree.Fences[string, int], *quadtree.Fences[string, int]]{
		add: func(f *quadtree.Fences[string, int], i int) {
			_, _ = f.Move(key(i), position(i))
			f.SetZone(i, triangleAround(position(i)))
		},
		list: func(f *quadtree.Fences[string, int]) string {
			var inside []string
			for zone, area := range f.Zones() {
				for at, id := range f.InPolygon(area) {
					inside = append(inside, fmt.Sprint(zone, id, at))
				}
			}
			slices.Sort(inside)
			return fmt.Sprint(f.Len(), inside)
		},
		shared: true,
	},
}

func position(i int) quadtree.LatLon { return quadtree.LatLon{Lat: float64(i) / 30, Lon: 0.1} }

// triangleAround holds no other position than at.
func triangleAround(at quadtree.LatLon) *quadtree.Polygon {
	p, _ := quadtree.NewPolygon([]quadtree.LatLon{{Lat: at.Lat - 0.01, Lon: 0}, {Lat: at.Lat + 0.01, Lon: 0}, {Lat: at.Lat, Lon: 1}})
	return p
}
