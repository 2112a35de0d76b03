package quadtree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/sysalgo/sysalgo/internal/region"
)

// MarshalJSON writes a GeoJSON Polygon or MultiPolygon by the rules of RFC 7946, so
// that other programs see the same area. It writes null for the zero Polygon.
//
// Each outline runs anticlockwise and is followed by its holes, which run clockwise.
// Parts that overlap are merged. Rings are cut where they cross the antimeridian or
// each other, and those new points are rounded to the nearest float64. Lines of no
// width are left out. To keep the rings exactly, use [Polygon.MarshalBinary].
//
// It takes O(n log n) time for n points and crossings. It returns an error if the
// edges must be cut at more than 65,536 crossings.
func (p Polygon) MarshalJSON() ([]byte, error) {
	if p.region().Len() == 0 {
		return []byte("null"), nil
	}
	pieces, err := p.shape.Outlines()
	if err != nil {
		return nil, fmt.Errorf("quadtree: the polygon cannot be written as GeoJSON: %w", err)
	}
	polygons := make([][][][2]float64, len(pieces))
	for i, rings := range pieces {
		for _, ring := range rings {
			positions := make([][2]float64, len(ring))
			for j, at := range ring {
				positions[j] = [2]float64{at.Lon, at.Lat}
			}
			polygons[i] = append(polygons[i], positions)
		}
	}
	if len(polygons) == 1 {
		return json.Marshal(geometry[[][][2]float64]{"Polygon", polygons[0]})
	}
	return json.Marshal(geometry[[][][][2]float64]{"MultiPolygon", polygons})
}

type geometry[C any] struct {
	Type        string `json:"type"`
	Coordinates C      `json:"coordinates"`
}

// UnmarshalJSON reads the area of one GeoJSON geometry or Feature, as [ReadGeoJSON]
// does, except that a point or a line is an error. After an error or a null, p is as
// it was.
func (p *Polygon) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var o object
	var shape *region.Polygon
	err := explainJSON(json.Unmarshal(data, &o))
	if err == nil {
		shape, err = (&areaReader{onlyAreas: true}).read(&o)
	}
	if err != nil {
		return fmt.Errorf("quadtree: GeoJSON: %w", err)
	}
	p.shape = shape
	return nil
}

// An object holds the members of any GeoJSON object. They may come in any order, so
// those whose form depends on the type are decoded later.
type object struct {
	Type, ID, Properties                   any
	CRS, Geometry, Geometries, Coordinates json.RawMessage
}

// kind returns the type in lower case. A Feature is also known by its geometry.
func (o *object) kind() string {
	if o.Type == nil && o.Geometry != nil {
		return "feature"
	}
	kind, _ := o.Type.(string)
	return strings.ToLower(kind)
}

// explainJSON rewords an error that would name a Go type.
func explainJSON(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("a JSON %s stands where it does not belong", wrong.Value)
	}
	return err
}

// maxNesting is the most features and collections around a geometry.
const maxNesting = 16

// An areaReader collects the polygons of one feature.
type areaReader struct {
	onlyAreas bool   // a point or a line is an error, outside a collection
	epsg      string // the code of the coordinate system, if the file names one
	positions int
	parts     [][][]LatLon
}

// read returns the union of the polygons in o, or nil if there is none.
func (a *areaReader) read(o *object) (*region.Polygon, error) {
	if err := a.add(o, 0); err != nil || a.parts == nil {
		return nil, err
	}
	return region.NewPolygon(a.parts...)
}

func (a *areaReader) add(o *object, depth int) error {
	if depth > maxNesting {
		return fmt.Errorf("geometries are nested more than %d deep", maxNesting)
	}
	a.epsg = cmp.Or(epsgCode(o.CRS), a.epsg)
	var members []json.RawMessage
	switch o.kind() {
	case "polygon", "multipolygon":
		return a.addPolygons(o)
	case "feature":
		members = append(members, o.Geometry)
	case "geometrycollection":
		a.onlyAreas = false
		if json.Unmarshal(o.Geometries, &members) != nil {
			return errors.New(`a GeometryCollection needs a list of "geometries"`)
		}
	case "point", "multipoint", "linestring", "multilinestring":
		if a.onlyAreas {
			return fmt.Errorf("type %q is not Polygon or MultiPolygon", o.Type)
		}
	case "":
		return errors.New(`an object has no "type"`)
	default:
		return fmt.Errorf("type %.32q is not a geometry or a Feature", o.Type)
	}
	for _, data := range members {
		if data == nil || string(data) == "null" {
			continue
		}
		var member object
		if err := json.Unmarshal(data, &member); err != nil {
			return fmt.Errorf("geometry: %w", explainJSON(err))
		}
		if err := a.add(&member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// A position is a longitude and a latitude. encoding/json skips what follows them.
type position [2]coordinate

// A coordinate tells a 0 from a null or a missing number, as a float64 does not.
type coordinate struct {
	degrees float64
	given   bool
}

func (c *coordinate) UnmarshalJSON(data []byte) (err error) {
	c.degrees, err = strconv.ParseFloat(string(bytes.Trim(data, `" `)), 64)
	if c.given = true; err != nil {
		return fmt.Errorf("coordinate %.32q is not a finite number", data)
	}
	return nil
}

func (a *areaReader) addPolygons(o *object) (err error) {
	if a.positions += countPositions(o.Coordinates); a.positions > region.MaxVertices {
		return region.ErrTooLarge
	}
	polygons := make([][][]position, 1)
	switch {
	case o.Coordinates == nil:
		return fmt.Errorf(`a %s has no rings: "coordinates" is missing`, o.Type)
	case o.kind() == "polygon":
		err = json.Unmarshal(o.Coordinates, &polygons[0])
	default:
		err = json.Unmarshal(o.Coordinates, &polygons)
	}
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("coordinates are not nested as those of a %s", o.Type)
	} else if err != nil {
		return err
	}
	for _, rings := range polygons {
		var part [][]LatLon
		for _, positions := range rings {
			ring := make([]LatLon, len(positions))
			for i, at := range positions {
				if ring[i], err = a.toLatLon(at); err != nil {
					return err
				}
			}
			if len(ring) > 0 { // an empty polygon is often written as one empty ring
				part = append(part, ring)
			}
		}
		if part != nil {
			a.parts = append(a.parts, part)
		}
	}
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

func (a *areaReader) toLatLon(at position) (LatLon, error) {
	p := LatLon{Lat: at[1].degrees, Lon: at[0].degrees}
	if !at[1].given {
		return p, errors.New("a position has fewer than two numbers")
	}
	if max(math.Abs(p.Lat), math.Abs(p.Lon)) > region.MaxLon || a.epsg == webMercator {
		projection := "a projection, such as EPSG:" + webMercator
		if a.epsg != "" && a.epsg != "4326" {
			projection = "the projection EPSG:" + a.epsg
		}
		return p, fmt.Errorf("position [%.f, %.f] is not in degrees but in %s: convert the file to EPSG:4326 (WGS 84), as ogr2ogr -t_srs EPSG:4326 does", p.Lon, p.Lat, projection)
	}
	return p, nil
}

const webMercator = "3857"

var epsgPattern = regexp.MustCompile(`(?is)EPSG.*?(\d{4,6})`)

// epsgCode returns the code in a "crs" member, which files from before RFC 7946 have.
func epsgCode(crs []byte) string {
	if match := epsgPattern.FindSubmatch(crs); match != nil {
		return string(match[1])
	}
	return ""
}
