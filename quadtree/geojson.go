package quadtree

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/sysalgo/sysalgo/internal/region"
)

// A geometry is a GeoJSON object, as RFC 7946 defines it.
type geometry[C any] struct {
	Type        string `json:"type"`
	Coordinates C      `json:"coordinates"`
}

// A position is a longitude and a latitude. encoding/json skips what follows them.
type position [2]coordinate

// A coordinate tells a 0 from a null or a missing number, as a float64 does not.
type coordinate struct {
	degrees float64
	given   bool
}

func (c *coordinate) UnmarshalJSON(data []byte) (err error) {
	if c.degrees, err = strconv.ParseFloat(string(data), 64); err != nil {
		return fmt.Errorf("coordinate %.32q is not a finite number", data)
	}
	c.given = true
	return nil
}

// UnmarshalJSON reads a GeoJSON Polygon or MultiPolygon: the geometry of a Feature.
// Positions are longitude first, and a third number is ignored. The rings of each
// polygon follow the rules of [NewPolygon], and a MultiPolygon is their union.
// After an error or a null, p is as it was.
func (p *Polygon) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	shape, err := readGeoJSON(data)
	if err != nil {
		return fmt.Errorf("quadtree: GeoJSON: %w", err)
	}
	p.shape = shape
	return nil
}

// countPositions counts the arrays that hold no array, up to one past the limit.
// That takes far less time and memory than to decode them.
func countPositions(data []byte) (n int) {
	for open := false; len(data) > 0 && n <= region.MaxVertices; data = data[1:] {
		switch data[0] {
		case '[':
			open = true
		case ']':
			n, open = n+bit(open), false
		}
	}
	return n
}

func readGeoJSON(data []byte) (*region.Polygon, error) {
	if len(data) > region.MaxVertices && countPositions(data) > region.MaxVertices {
		return nil, region.ErrTooLarge
	}
	g := geometry[json.RawMessage]{Coordinates: []byte("null")}
	err := json.Unmarshal(data, &g)
	if err != nil {
		return nil, err
	}
	polygons := make([][][]position, 1)
	switch g.Type {
	case "Polygon":
		err = json.Unmarshal(g.Coordinates, &polygons[0])
	case "MultiPolygon":
		err = json.Unmarshal(g.Coordinates, &polygons)
	default:
		return nil, fmt.Errorf("type %.32q is not Polygon or MultiPolygon", g.Type)
	}
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("coordinates are not nested as those of a %s", g.Type)
	} else if err != nil {
		return nil, err
	}

	parts := make([][][]LatLon, len(polygons))
	for i, rings := range polygons {
		for _, positions := range rings {
			ring := make([]LatLon, len(positions))
			for j, at := range positions {
				if !at[1].given {
					return nil, errors.New("a position has fewer than two numbers")
				}
				ring[j] = LatLon{Lat: at[1].degrees, Lon: at[0].degrees}
			}
			parts[i] = append(parts[i], ring)
		}
	}
	return region.NewPolygon(parts...)
}

// MarshalJSON writes a GeoJSON Polygon or MultiPolygon that UnmarshalJSON reads as
// the same area, or null for the zero Polygon. Rings are closed, and keep their
// winding. Each outline becomes a polygon, followed by its holes. Rings that touch
// or cross stay in one polygon, with the largest first, as do hundreds whose boxes
// all overlap. Other programs take the rest of those for holes.
func (p Polygon) MarshalJSON() ([]byte, error) {
	var polygons [][][][2]float64
	for _, rings := range p.region().Parts() {
		boxed := make([]boxedRing, len(rings))
		for i, ring := range rings {
			boxed[i] = boxedRing{region.BoxAround(ring), ring}
		}
		for _, piece := range pieces(boxed, maxCuts) {
			for _, group := range region.Separate(pointsOf(piece)) {
				polygons = append(polygons, coordinatesOf(group))
			}
		}
	}
	switch len(polygons) {
	case 0:
		return []byte("null"), nil
	case 1:
		return json.Marshal(geometry[[][][2]float64]{"Polygon", polygons[0]})
	}
	return json.Marshal(geometry[[][][][2]float64]{"MultiPolygon", polygons})
}

type boxedRing struct {
	region.Box
	points []region.Point
}

// span returns the ring's extent in latitude for an even cut, and else in longitude.
func (r *boxedRing) span(cut int) (from, to float64) {
	if cut%2 == 0 {
		return r.South, r.North
	}
	return r.West, r.East
}

func pointsOf(rings []boxedRing) [][]region.Point {
	points := make([][]region.Point, len(rings))
	for i := range rings {
		points[i] = rings[i].points
	}
	return points
}

// maxCuts keeps pieces to O(n log n) time for n rings.
const maxCuts = 8

// pieces groups rings by cutting along the parallels that meet none of their
// boxes, then along the meridians, and so on in turn. That leaves few pairs for
// region.Separate to compare.
func pieces(rings []boxedRing, cuts int) (groups [][]boxedRing) {
	if cuts == 0 || len(rings) == 1 {
		return [][]boxedRing{rings}
	}
	sorted := slices.SortedFunc(slices.Values(rings), func(a, b boxedRing) int {
		aFrom, _ := a.span(cuts)
		bFrom, _ := b.span(cuts)
		return cmp.Compare(aFrom, bFrom)
	})
	start := 0
	_, reach := sorted[0].span(cuts)
	for i := range sorted {
		from, to := sorted[i].span(cuts)
		if from > reach {
			groups, start = append(groups, pieces(sorted[start:i], cuts-1)...), i
		}
		reach = max(reach, to)
	}
	if start == 0 {
		return pieces(rings, cuts-1) // in the order given
	}
	return append(groups, pieces(sorted[start:], cuts-1)...)
}

// coordinatesOf returns the positions of one polygon, with its outline first.
func coordinatesOf(rings [][]region.Point) [][][2]float64 {
	polygon := make([][][2]float64, len(rings))
	outline, largest := 0, 0.0
	for i, ring := range rings {
		polygon[i] = make([][2]float64, len(ring))
		for j, at := range ring {
			polygon[i][j] = [2]float64{at.Lon, at.Lat}
		}
		b := region.BoxAround(ring)
		if size := (b.North - b.South) * (b.East - b.West); size > largest {
			outline, largest = i, size
		}
	}
	polygon[0], polygon[outline] = polygon[outline], polygon[0]
	return polygon
}
