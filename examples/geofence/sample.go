package main

import (
	"fmt"
	"math"
	"strings"
)

// sample returns a FeatureCollection of made-up areas. Two overlap, one has a hole,
// one is thin, and one has two parts.
func sample() []byte {
	feature := func(name, kind, coordinates string) string {
		return fmt.Sprintf(`{"type":"Feature","properties":{"name":%q},"geometry":{"type":%q,"coordinates":[%s]}}`, name, kind, coordinates)
	}
	return []byte(`{"type":"FeatureCollection","features":[` + strings.Join([]string{
		feature("Old town", "Polygon", ring(4.345, 50.850, 0.020)),
		feature("Market", "Polygon", ring(4.385, 50.862, 0.013)),
		feature("Lakeside", "Polygon", ring(4.450, 50.835, 0.022)+","+ring(4.450, 50.835, 0.009)),
		feature("Depots", "MultiPolygon", "["+ring(4.300, 50.815, 0.008)+"],["+ring(4.475, 50.880, 0.008)+"]"),
		feature("Canal", "Polygon", "[[4.345,50.805],[4.351,50.804],[4.438,50.886],[4.432,50.887],[4.345,50.805]]"),
	}, ",") + "]}")
}

// ring returns a wavy outline, with a radius in degrees of latitude.
func ring(lon, lat, radius float64) string {
	const n = 40
	positions := make([]string, n+1)
	for i := range positions {
		angle := 2 * math.Pi * float64(i%n) / n
		r := radius * (1 + 0.15*math.Sin(3*angle+100*lon) + 0.07*math.Sin(7*angle))
		positions[i] = fmt.Sprintf("[%.5f,%.5f]", lon+r*math.Cos(angle)/math.Cos(lat*radians), lat+r*math.Sin(angle))
	}
	return "[" + strings.Join(positions, ",") + "]"
}
