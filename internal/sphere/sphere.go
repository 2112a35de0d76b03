// Package sphere holds the model of the Earth that geohash and quadtree share.
// Angles are in degrees and lengths in meters.
package sphere

import (
	"fmt"
	"math"
)

const (
	// Radius is the Earth's mean radius.
	Radius = 6_371_008.8
	// Degree is one degree in radians.
	Degree = math.Pi / 180
)

// Check returns an error that names the coordinate that is off the globe.
func Check(lat, lon float64) error {
	if !(math.Abs(lat) <= 90) { // written this way to catch NaN
		return fmt.Errorf("latitude %v is outside [-90, 90]", lat)
	}
	if !(math.Abs(lon) <= 180) {
		return fmt.Errorf("longitude %v is outside [-180, 180]", lon)
	}
	return nil
}

// Wrap brings a longitude into [-180, 180], with no rounding.
func Wrap(lon float64) float64 {
	if math.Abs(lon) <= 180 {
		return lon
	}
	return math.Remainder(lon, 360)
}
