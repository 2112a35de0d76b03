package geohash

import (
	"fmt"
	"math"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

// A Box is the area between two parallels and two meridians, edges included.
// It runs eastwards from West to East, so West > East crosses the antimeridian.
// Longitudes beyond ±180, which a panned map gives, wrap round.
type Box struct{ South, West, North, East float64 }

// Contains reports whether p is a valid point in b. Longitudes 180 and -180
// count as the two edges of the map, as they do in [Encode].
func (b Box) Contains(p LatLon) bool {
	if !onGlobe(p) || !(b.South <= p.Lat && p.Lat <= b.North) {
		return false
	}
	west, east := b.meridians()
	if west > east {
		return p.Lon >= west || p.Lon <= east
	}
	return p.Lon >= west && p.Lon <= east
}

// meridians returns West and East within [-180, 180].
func (b Box) meridians() (west, east float64) {
	if b.East-b.West >= 360 {
		return -180, 180
	}
	return sphere.Wrap(b.West), sphere.Wrap(b.East)
}

func (b Box) check() error {
	for _, lat := range [...]float64{b.South, b.North} {
		if err := checkPoint(LatLon{Lat: lat}); err != nil {
			return err
		}
	}
	for _, lon := range [...]float64{b.West, b.East} {
		if math.IsNaN(lon) || math.IsInf(lon, 0) {
			return fmt.Errorf("geohash: longitude %v is not finite", lon)
		}
	}
	if b.South > b.North {
		return fmt.Errorf("geohash: South %v is north of North %v", b.South, b.North)
	}
	return nil
}
