// Package region holds the one question that covers and tree walks ask of a
// shape: is this cell outside it, partly inside or inside? It also holds the
// shapes that geohash and quadtree share. Angles are in degrees.
package region

// A Region is a shape on the globe.
type Region interface {
	// Relate says how much of a cell lies in the region. The cell is on the globe
	// and does not cross the antimeridian. Outside and Inside are always true of
	// every point in it; a region that cannot tell cheaply may answer Partly.
	Relate(cell Box) Relation
}

// A Relation is a region's answer. That of a union is the greatest of its members'.
type Relation uint8

// The relations.
const (
	Outside Relation = iota
	Partly
	Inside
)

// A Point is both packages' LatLon.
type Point = struct{ Lat, Lon float64 }

// A Box is the points between two parallels and two meridians, edges included.
// West > East crosses the antimeridian. It converts to and from both packages' Box.
type Box struct{ South, West, North, East float64 }

// Relate makes a Box a [Region]. Its longitudes must be within ±180.
func (b Box) Relate(cell Box) Relation {
	if cell.North < b.South || cell.South > b.North {
		return Outside
	}
	meets := cell.East >= b.West && cell.West <= b.East
	covers := cell.West >= b.West && cell.East <= b.East
	if b.West > b.East {
		meets = cell.East >= b.West || cell.West <= b.East
		covers = cell.West >= b.West || cell.East <= b.East
	}
	switch {
	case !meets:
		return Outside
	case covers && cell.South >= b.South && cell.North <= b.North:
		return Inside
	}
	return Partly
}

// holds and the methods below are for a box that does not cross the antimeridian.
func (b *Box) holds(p Point) bool {
	return b.South <= p.Lat && p.Lat <= b.North && b.West <= p.Lon && p.Lon <= b.East
}

func (b *Box) meets(o *Box) bool {
	return b.South <= o.North && o.South <= b.North && b.West <= o.East && o.West <= b.East
}

// BoxAround returns the least and greatest coordinates of one or more points.
func BoxAround(points []Point) Box {
	b := Box{points[0].Lat, points[0].Lon, points[0].Lat, points[0].Lon}
	for _, p := range points {
		b = Box{min(b.South, p.Lat), min(b.West, p.Lon), max(b.North, p.Lat), max(b.East, p.Lon)}
	}
	return b
}
