package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/examples/internal/svgmap"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
)

const (
	zoneCells = 100 // in the cover of each zone
	maxLabels = 20
)

var colors = []string{"#1f6fb2", "#c8553d", "#2a8a5b", "#8a5cb8", "#b8860b"}

// draw returns an SVG picture of the zones, their covers and the routes.
func draw(zones []zone, routes [][]quadtree.LatLon) ([]byte, error) {
	m := mapAround(zones)
	for id, z := range zones {
		cells, err := geohash.CoverMultiPolygon(z.area.Parts(), zoneCells)
		if err != nil {
			return nil, err
		}
		var boxes []quadtree.Box
		for _, h := range cells {
			boxes = append(boxes, quadtree.Box(h.Box()))
		}
		m.Printf(`<g fill="%s" stroke="%[1]s"><title>%s</title>`, colors[id%len(colors)], svgmap.Escape(z.name))
		for _, rings := range z.area.Parts() {
			m.Printf(`<path fill-opacity="0.18" fill-rule="evenodd" stroke-width="1.5" d="%s"/>`, pathOf(m, rings))
		}
		m.Boxes(`stroke-opacity="0.5" stroke-width="0.5"`, boxes)
		m.Printf("</g>")
	}
	for van, route := range routes {
		m.Printf(`<path fill="none" stroke="#343a40" stroke-width="0.8" d="%s"/>`, pathOf(m, stretches(m, route)))
		m.Dots("#343a40", 4, route)
		if van < maxLabels {
			label(m, m.Turned(route[0]), "#000", fmt.Sprint("van ", van+1))
		}
	}
	for id, z := range zones {
		if len(zones) <= maxLabels {
			top := slices.MaxFunc(pointsOf(z), func(a, b quadtree.LatLon) int { return cmp.Compare(a.Lat, b.Lat) })
			label(m, top, colors[id%len(colors)], z.name)
		}
	}
	return m.Finish("Rectangles are the geohash cells that cover each zone. Each dot is a position of a van."), nil
}

func pointsOf(z zone) []quadtree.LatLon { return slices.Concat(slices.Concat(z.area.Parts()...)...) }

// mapAround starts a map that shows all the zones.
func mapAround(zones []zone) *svgmap.Map {
	south, west, north, east := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for _, z := range zones {
		for _, p := range pointsOf(z) {
			south, west, north, east = min(south, p.Lat), min(west, p.Lon), max(north, p.Lat), max(east, p.Lon)
		}
	}
	center := quadtree.LatLon{Lat: (south + north) / 2, Lon: (west + east) / 2}
	wide := (east - west) * math.Cos(center.Lat*svgmap.Degree)
	return svgmap.New(center, max(north-south, wide*svgmap.Height/svgmap.Width, 1e-6)/0.92)
}

// stretches cuts a route wherever it goes off one side of the map.
func stretches(m *svgmap.Map, route []quadtree.LatLon) (lines [][]quadtree.LatLon) {
	for i, p := range route {
		if p = m.Turned(p); i == 0 || math.Abs(p.Lon-m.Turned(route[i-1]).Lon) > 180 {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], p)
	}
	return lines
}

// pathOf returns the SVG commands that draw some lines.
func pathOf(m *svgmap.Map, lines [][]quadtree.LatLon) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString("M")
		for _, p := range line {
			x, y := m.Pixel(p)
			fmt.Fprintf(&b, "%.1f %.1f ", x, y)
		}
	}
	return b.String()
}

func label(m *svgmap.Map, at quadtree.LatLon, color, text string) {
	x, y := m.Pixel(at)
	m.Printf(`<text x="%.0f" y="%.0f" text-anchor="middle" fill="%s" stroke="#fff" stroke-width="4" paint-order="stroke">%s</text>`, x, y-7, color, svgmap.Escape(text))
}
