package main

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
)

const (
	width, height = 800, 500
	radians       = math.Pi / 180 // in a degree
	zoneCells     = 100           // in the cover of each zone
	maxLabels     = 20
)

var colors = []string{"#1f6fb2", "#c8553d", "#2a8a5b", "#8a5cb8", "#b8860b"}

// A view is a plain map that shows some points.
type view struct {
	center         quadtree.LatLon
	xScale, yScale float64 // pixels a degree
}

func viewOf(points []quadtree.LatLon) view {
	low, high := points[0], points[0]
	for _, p := range points {
		low = quadtree.LatLon{Lat: min(low.Lat, p.Lat), Lon: min(low.Lon, p.Lon)}
		high = quadtree.LatLon{Lat: max(high.Lat, p.Lat), Lon: max(high.Lon, p.Lon)}
	}
	center := quadtree.LatLon{Lat: (low.Lat + high.Lat) / 2, Lon: (low.Lon + high.Lon) / 2}
	narrowing := max(math.Cos(center.Lat*radians), 0.01)
	scale := 0.92 / max((high.Lat-low.Lat)/height, (high.Lon-low.Lon)*narrowing/width, 1e-9)
	return view{center, scale * narrowing, scale}
}

func (v view) x(lon float64) float64 { return width/2 + (lon-v.center.Lon)*v.xScale }
func (v view) y(lat float64) float64 { return height/2 - (lat-v.center.Lat)*v.yScale }

// turned returns a longitude on the turn of the globe that is in view.
func (v view) turned(lon float64) float64 {
	return v.center.Lon + math.Remainder(lon-v.center.Lon, 360)
}

// draw returns an SVG picture of the zones, their covers and the routes.
func draw(zones []zone, routes [][]quadtree.LatLon) ([]byte, error) {
	var outlines []quadtree.LatLon
	for _, z := range zones {
		outlines = append(outlines, pointsOf(z)...)
	}
	v := viewOf(outlines)

	b := new(bytes.Buffer)
	fmt.Fprintf(b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n", width, height+28)
	fmt.Fprintln(b, `<rect width="100%" height="100%" fill="#fff"/>`)
	for id, z := range zones {
		fmt.Fprintf(b, `<g fill="%s" stroke="%[1]s"><title>%s</title>`+"\n", colors[id%len(colors)], asText(z.name))
		if err := v.drawArea(b, z.area.Parts()); err != nil {
			return nil, err
		}
		fmt.Fprintln(b, "</g>")
	}
	for van, route := range routes {
		v.drawRoute(b, route)
		if van < maxLabels {
			drawLabel(b, v.x(v.turned(route[0].Lon)), v.y(route[0].Lat)-8, "#000", fmt.Sprint("van ", van+1))
		}
	}
	for id, z := range zones {
		if len(zones) <= maxLabels {
			top := slices.MaxFunc(pointsOf(z), func(a, b quadtree.LatLon) int { return cmp.Compare(a.Lat, b.Lat) })
			drawLabel(b, v.x(top.Lon), v.y(top.Lat)-6, colors[id%len(colors)], z.name)
		}
	}
	fmt.Fprintf(b, `<rect y="%d" width="100%%" height="28" fill="#f1f3f5"/>`+"\n", height)
	fmt.Fprintf(b, `<text x="10" y="%d">Rectangles are the geohash cells that cover each zone. Each dot is a position of a van.</text>`+"\n", height+19)
	fmt.Fprintln(b, "</svg>")
	return b.Bytes(), nil
}

func pointsOf(z zone) []quadtree.LatLon { return slices.Concat(slices.Concat(z.area.Parts()...)...) }

func (v view) drawArea(b *bytes.Buffer, parts [][][]quadtree.LatLon) error {
	cells, err := geohash.CoverMultiPolygon(parts, zoneCells)
	if err != nil {
		return err
	}
	for _, rings := range parts {
		fmt.Fprint(b, `<path fill-opacity="0.18" fill-rule="evenodd" stroke-width="1.5" d="`)
		for _, ring := range rings {
			fmt.Fprint(b, "M")
			for _, p := range ring {
				fmt.Fprintf(b, "%.1f %.1f ", v.x(p.Lon), v.y(p.Lat))
			}
		}
		fmt.Fprintln(b, `"/>`)
	}
	fmt.Fprint(b, `<path fill="none" stroke-opacity="0.5" stroke-width="0.5" d="`)
	for _, h := range cells {
		box, lon := h.Box(), v.turned(h.Center().Lon)
		half := (box.East - box.West) / 2
		fmt.Fprintf(b, "M%.1f %.1fH%.1fV%.1fH%.1[1]fz", v.x(lon-half), v.y(box.North), v.x(lon+half), v.y(box.South))
	}
	fmt.Fprintln(b, `"/>`)
	return nil
}

func (v view) drawRoute(b *bytes.Buffer, route []quadtree.LatLon) {
	var line, dots strings.Builder
	for i, p := range route {
		command, lon := "L", v.turned(p.Lon)
		if i == 0 || math.Abs(lon-v.turned(route[i-1].Lon)) > 180 { // it went off one side of the map
			command = "M"
		}
		fmt.Fprintf(&line, "%s%.1f %.1f", command, v.x(lon), v.y(p.Lat))
		fmt.Fprintf(&dots, "M%.1f %.1fh0", v.x(lon), v.y(p.Lat))
	}
	fmt.Fprintf(b, `<path fill="none" stroke="#343a40" stroke-width="0.8" d="%s"/>`+"\n", &line)
	fmt.Fprintf(b, `<path stroke="#343a40" stroke-width="4" stroke-linecap="round" d="%s"/>`+"\n", &dots)
}

func drawLabel(b *bytes.Buffer, x, y float64, color, label string) {
	fmt.Fprintf(b, `<text x="%.0f" y="%.0f" text-anchor="middle" fill="%s" stroke="#fff" stroke-width="4" paint-order="stroke">%s</text>`+"\n", x, y, color, asText(label))
}

func asText(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder never fails
	return b.String()
}
