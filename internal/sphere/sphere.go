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

// Distance returns the great-circle distance between two points.
func Distance(lat1, lon1, lat2, lon2 float64) float64 {
	// The squared sine and cosine of half the angle are each a sum of positive
	// terms, so neighbours and antipodes both keep their precision.
	sinLat, cosLat := math.Sincos((lat2 - lat1) * (Degree / 2))
	sinLon, cosLon := math.Sincos((lon2 - lon1) * (Degree / 2))
	sinMid, cosMid := math.Sincos((lat2 + lat1) * (Degree / 2))
	sin := math.Hypot(sinLat*cosLon, cosMid*sinLon)
	cos := math.Hypot(cosLat*cosLon, sinMid*sinLon)
	return 2 * Radius * math.Atan2(sin, cos)
}
