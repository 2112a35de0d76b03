package main

import (
	"bytes"
	"fmt"
	"html"
	"math"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
)

const (
	width, height   = 800, 500
	radians         = math.Pi / 180 // in a degree
	metersPerDegree = 111_195       // of latitude
	maxDots         = 20_000
)

// A view is a plain map centred on the search.
type view struct {
	center         quadtree.LatLon
	xScale, yScale float64 // pixels a degree
}

func (v view) x(lon float64) float64 { return width/2 + math.Remainder(lon-v.center.Lon, 360)*v.xScale }
func (v view) y(lat float64) float64 { return height/2 - (lat-v.center.Lat)*v.yScale }

// draw returns an SVG picture of the cells and places around a search.
func draw(places *quadtree.Globe[string], from quadtree.LatLon, hits []quadtree.Hit[quadtree.LatLon, string]) []byte {
	var reach float64
	if len(hits) > 0 {
		reach = hits[len(hits)-1].Distance
	}
	tall := min(180, max(reach, 100)*14/metersPerDegree)
	wide := min(360, tall*width/height/math.Cos(from.Lat*radians))
	v := view{from, width / wide, height / tall}

	b := new(bytes.Buffer)
	fmt.Fprintf(b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n", width, height+28)
	fmt.Fprintln(b, `<rect width="100%" height="100%" fill="#fff"/>`)
	v.drawPlaces(b, places, quadtree.Box{South: from.Lat - tall/2, West: from.Lon - wide/2, North: from.Lat + tall/2, East: from.Lon + wide/2})
	v.drawCells(b, places)
	v.drawRim(b, reach)
	for _, hit := range hits {
		fmt.Fprintf(b, `<circle cx="%.1f" cy="%.1f" r="3" fill="#c8553d"><title>%s</title></circle>`+"\n",
			v.x(hit.Point.Lon), v.y(hit.Point.Lat), html.EscapeString(fmt.Sprintf("%q", hit.Value)))
	}
	fmt.Fprintf(b, `<path d="M%d %dh12m-6-6v12" stroke="#000" stroke-width="2"/>`+"\n", width/2-6, height/2)
	fmt.Fprintf(b, `<rect y="%d" width="100%%" height="28" fill="#f1f3f5"/>`+"\n", height)
	fmt.Fprintf(b, `<text x="10" y="%d">The %d nearest of %d places lie within %.1f km of the cross. Each rectangle is a cell of the tree.</text>`+"\n",
		height+19, len(hits), places.Len(), reach/1000)
	fmt.Fprintln(b, "</svg>")
	return b.Bytes()
}

func (v view) drawCells(b *bytes.Buffer, places *quadtree.Globe[string]) {
	fmt.Fprint(b, `<path fill="none" stroke="#1f6fb2" stroke-width="0.8" d="`)
	for cell := range places.Cells() {
		top, bottom := max(-1, v.y(cell.North)), min(height+1, v.y(cell.South))
		for _, turn := range []float64{-360, 0, 360} { // the view may cross the antimeridian
			left := max(-1, width/2+(cell.West+turn-v.center.Lon)*v.xScale)
			right := min(width+1, width/2+(cell.East+turn-v.center.Lon)*v.xScale)
			if left < right && top < bottom {
				fmt.Fprintf(b, "M%.1f %.1fH%.1fV%.1fH%.1[1]fz", left, top, right, bottom)
			}
		}
	}
	fmt.Fprintln(b, `"/>`)
}

// drawPlaces draws the places in box, thinned out if there are very many.
func (v view) drawPlaces(b *bytes.Buffer, places *quadtree.Globe[string], box quadtree.Box) {
	fmt.Fprint(b, `<path stroke="#9aa3ab" stroke-width="2.2" stroke-linecap="round" d="`)
	i, every := 0, places.Count(box)/maxDots+1
	for p := range places.InBox(box) {
		if i++; i%every == 0 {
			fmt.Fprintf(b, "M%.0f %.0fh0", v.x(p.Lon), v.y(p.Lat))
		}
	}
	fmt.Fprintln(b, `"/>`)
}

// drawRim dots the line that is so many meters from the centre. On a map it is
// a circle only while it is small, so each dot is found along its own ray.
func (v view) drawRim(b *bytes.Buffer, meters float64) {
	fmt.Fprint(b, `<path stroke="#c8553d" stroke-width="1.6" stroke-linecap="round" d="`)
	for angle := 0.0; angle < 360; angle += 4 {
		dy, dx := math.Sincos(angle * radians)
		in, out := 0.0, float64(width)
		found := false
		for range 20 {
			r := (in + out) / 2
			p := geohash.LatLon{Lat: v.center.Lat - r*dy/v.yScale, Lon: math.Remainder(v.center.Lon+r*dx/v.xScale, 360)}
			switch {
			case math.Abs(p.Lat) > 90 || math.Abs(r*dx) > width/2:
				out = r
			case geohash.Distance(v.center, p) > meters:
				out, found = r, true
			default:
				in = r
			}
		}
		if found {
			fmt.Fprintf(b, "M%.1f %.1fh0", width/2+in*dx, height/2+in*dy)
		}
	}
	fmt.Fprintln(b, `"/>`)
}
