package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/examples/internal/textfile"
	"github.com/sysalgo/sysalgo/quadtree"
)

type zone struct {
	name string
	area *quadtree.Polygon
}

type feature struct {
	ID         any
	Properties map[string]any
	Geometry   json.RawMessage
}

// readZones returns the features that are areas, and leaves a note of the others.
func readZones(r io.Reader, property string, notes io.Writer) ([]zone, error) {
	var file struct {
		Type     string
		Features []feature
	}
	decoder := json.NewDecoder(textfile.NewReader(r))
	decoder.UseNumber() // a postcode or an ID keeps its digits
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("not GeoJSON: %w", err)
	}
	if file.Type != "FeatureCollection" {
		return nil, fmt.Errorf("the type is %.32q, and must be FeatureCollection", file.Type)
	}
	if decoder.More() {
		return nil, fmt.Errorf("more follows the FeatureCollection, at byte %d", decoder.InputOffset())
	}
	var zones []zone
	for i, f := range file.Features {
		if !f.isArea() {
			continue
		}
		z := zone{f.name(property, i), new(quadtree.Polygon)}
		if err := json.Unmarshal(f.Geometry, z.area); err != nil {
			return nil, fmt.Errorf("feature %d, %q: %w", i+1, z.name, err)
		}
		zones = append(zones, z)
	}
	if len(zones) == 0 {
		return nil, errors.New("no feature is a Polygon or a MultiPolygon")
	}
	if skipped := len(file.Features) - len(zones); skipped > 0 {
		fmt.Fprintf(notes, "left out %d of %d features, which are not a Polygon or a MultiPolygon\n", skipped, len(file.Features))
	}
	return zones, nil
}

// isArea is false of the points, lines and empty features that a map often has too.
func (f *feature) isArea() bool {
	var geometry struct{ Type string }
	return json.Unmarshal(f.Geometry, &geometry) == nil && (geometry.Type == "Polygon" || geometry.Type == "MultiPolygon")
}

// name returns a property, in any letter case, or else the ID or the feature's place.
func (f *feature) name(property string, i int) string {
	for _, key := range slices.Concat([]string{property}, slices.Sorted(maps.Keys(f.Properties))) {
		if value := f.Properties[key]; value != nil && strings.EqualFold(key, property) {
			return fmt.Sprint(value)
		}
	}
	if f.ID != nil {
		return fmt.Sprint(f.ID)
	}
	return fmt.Sprintf("feature %d", i+1)
}
