package main

import (
	"errors"
	"io"

	"github.com/sysalgo/sysalgo/examples/internal/table"
	"github.com/sysalgo/sysalgo/quadtree"
)

var columns = table.Columns{
	{"name", "place", "city", "title"},
	{"lat", "latitude", "y"},
	{"lon", "longitude", "lng", "long", "x"},
}

// readPlaces inserts each row of a table that has a position.
func readPlaces(places *quadtree.Globe[string], r io.Reader, notes io.Writer) error {
	err := table.Read(r, columns, notes, func(row table.Row) error {
		if row.Lacks(1, "latitude", notes) || row.Lacks(2, "longitude", notes) {
			return nil
		}
		lat, err := row.Float(1, "latitude")
		if err != nil {
			return err
		}
		lon, err := row.Float(2, "longitude")
		if err != nil {
			return err
		}
		return places.Insert(quadtree.LatLon{Lat: lat, Lon: lon}, row.Cells[0])
	})
	if err == nil && places.Len() == 0 {
		return errors.New("the file has no places")
	}
	return err
}
