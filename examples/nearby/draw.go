package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/examples/internal/svgmap"
	"github.com/sysalgo/sysalgo/quadtree"
)

const (
	metersPerDegree = 111_195 // of latitude
	maxDots         = 20_000  // more places than this are thinned out
)

// draw returns an SVG picture of the cells and places around a search.
func draw(places *quadtree.Globe[string], from quadtree.LatLon, hits []quadtree.Hit[quadtree.LatLon, string]) []byte {
	var reach float64
	if len(hits) > 0 {
		reach = hits[len(hits)-1].Distance
	}
	m := svgmap.New(from, min(180, max(reach, 100)*14/metersPerDegree))

	var dots []quadtree.LatLon
	i, every := 0, places.Count(m.View)/maxDots+1
	for p := range places.InBox(m.View) {
		if i++; i%every == 0 {
			dots = append(dots, p)
		}
	}
	m.Dots("#9aa3ab", 2.2, dots)
	m.Boxes(`stroke="#1f6fb2" stroke-width="0.8"`, slices.Collect(places.Cells()))
	m.Dots("#c8553d", 1.6, circle(from, reach))
	for _, hit := range hits {
		x, y := m.Pixel(m.Turned(hit.Point))
		m.Printf(`<circle cx="%.1f" cy="%.1f" r="3" fill="#c8553d"><title>%s</title></circle>`, x, y, svgmap.Escape(fmt.Sprintf("%q", hit.Value)))
	}
	m.Printf(`<path d="M%d %dh12m-6-6v12" stroke="#000" stroke-width="2"/>`, svgmap.Width/2-6, svgmap.Height/2)
	return m.Finish(fmt.Sprintf("The %d nearest of %d places lie within %.1f km of the cross. Each rectangle is a cell of the tree.", len(hits), places.Len(), reach/1000))
}

// circle returns points that are so many meters from a centre, along the ground.
func circle(center quadtree.LatLon, meters float64) (points []quadtree.LatLon) {
	sinLat, cosLat := math.Sincos(center.Lat * svgmap.Degree)
	sinArc, cosArc := math.Sincos(meters / metersPerDegree * svgmap.Degree)
	for bearing := 0.0; bearing < 360; bearing += 4 {
		east, north := math.Sincos(bearing * svgmap.Degree)
		x, y, z := cosLat*cosArc-sinLat*sinArc*north, sinArc*east, sinLat*cosArc+cosLat*sinArc*north
		points = append(points, quadtree.LatLon{Lat: math.Atan2(z, math.Hypot(x, y)) / svgmap.Degree, Lon: center.Lon + math.Atan2(y, x)/svgmap.Degree})
	}
	return points
}
