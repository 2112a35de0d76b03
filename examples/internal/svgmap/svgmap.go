// Package svgmap draws the examples' maps, as SVG.
package svgmap

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strings"

	"github.com/sysalgo/sysalgo/quadtree"
)

// The size of a map, in pixels.
const (
	Width  = 800
	Height = 500
)

// Degree is one degree in radians.
const Degree = math.Pi / 180

// A Map is a picture in which latitude and longitude run straight.
type Map struct {
	View quadtree.Box // what is in the picture; its longitudes may run past ±180
	svg  bytes.Buffer
}

// New starts a map that is so many degrees tall, with shapes true at its centre.
func New(center quadtree.LatLon, tall float64) *Map {
	wide := min(360, tall*Width/Height/math.Abs(math.Cos(center.Lat*Degree)))
	m := &Map{View: quadtree.Box{South: center.Lat - tall/2, West: center.Lon - wide/2, North: center.Lat + tall/2, East: center.Lon + wide/2}}
	m.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`, Width, Height+28)
	m.Printf(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	return m
}

// Printf adds a line of SVG. Text from a user must go through [Escape].
func (m *Map) Printf(format string, args ...any) { fmt.Fprintf(&m.svg, format+"\n", args...) }

// Pixel returns where a position is drawn, with its longitude as it is given.
func (m *Map) Pixel(p quadtree.LatLon) (x, y float64) {
	v := m.View
	return (p.Lon - v.West) / (v.East - v.West) * Width, (v.North - p.Lat) / (v.North - v.South) * Height
}

// Turned returns a position on the turn of the globe that is in view.
func (m *Map) Turned(p quadtree.LatLon) quadtree.LatLon {
	middle := (m.View.West + m.View.East) / 2
	return quadtree.LatLon{Lat: p.Lat, Lon: middle + math.Remainder(p.Lon-middle, 360)}
}

// Dots draws a dot at each position.
func (m *Map) Dots(color string, size float64, points []quadtree.LatLon) {
	var path strings.Builder
	for _, p := range points {
		x, y := m.Pixel(m.Turned(p))
		fmt.Fprintf(&path, "M%.1f %.1fh0", x, y)
	}
	m.Printf(`<path stroke="%s" stroke-width="%v" stroke-linecap="round" d="%s"/>`, color, size, &path)
}

// Boxes draws the outlines of the boxes that are in view, with the given attributes.
func (m *Map) Boxes(attributes string, boxes []quadtree.Box) {
	var path strings.Builder
	for _, b := range boxes {
		for turn := math.Ceil((m.View.West-b.East)/360) * 360; b.West+turn < m.View.East; turn += 360 {
			left, top := m.Pixel(quadtree.LatLon{Lat: b.North, Lon: b.West + turn})
			right, bottom := m.Pixel(quadtree.LatLon{Lat: b.South, Lon: b.East + turn})
			if top < Height && bottom > 0 {
				fmt.Fprintf(&path, "M%.1f %.1fH%.1fV%.1fH%.1[1]fz", max(left, -1), max(top, -1), min(right, Width+1), min(bottom, Height+1))
			}
		}
	}
	m.Printf(`<path fill="none" %s d="%s"/>`, attributes, &path)
}

// Finish adds a caption, and returns the picture.
func (m *Map) Finish(caption string) []byte {
	m.Printf(`<rect y="%d" width="100%%" height="28" fill="#f1f3f5"/>`, Height)
	m.Printf(`<text x="10" y="%d">%s</text>`+"\n</svg>", Height+19, Escape(caption))
	return m.svg.Bytes()
}

// Escape returns s in a form that stays text in a picture.
func Escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder never fails
	return b.String()
}
