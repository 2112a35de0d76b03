package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sysalgo/sysalgo/quadtree"
)

type zone struct {
	name string
	area *quadtree.Polygon
}

// readZones returns the features that are areas, and leaves a note of the others.
func readZones(r io.Reader, property string, notes io.Writer) (zones []zone, err error) {
	count := 0
	for f, err := range quadtree.ReadGeoJSON(r) {
		if err != nil {
			return nil, err
		}
		if count++; f.Area != nil {
			zones = append(zones, zone{cmp.Or(propertyOf(f, property), f.ID, fmt.Sprint("feature ", count)), f.Area})
		}
	}
	if len(zones) == 0 {
		return nil, fmt.Errorf("it has %d features, and none has an area", count)
	}
	if count > len(zones) {
		fmt.Fprintf(notes, "left out %d of %d features, which have no area\n", count-len(zones), count)
	}
	return zones, nil
}

// propertyOf returns a property as text. Its name may be in any letter case.
func propertyOf(f quadtree.Feature, name string) string {
	for _, key := range slices.Concat([]string{name}, slices.Sorted(maps.Keys(f.Properties))) {
		if value := f.Properties[key]; value != nil && strings.EqualFold(key, name) {
			if number, ok := value.(float64); ok { // a postcode is not written as 1e+07
				return strconv.FormatFloat(number, 'f', -1, 64)
			}
			return fmt.Sprint(value)
		}
	}
	return ""
}
