package geohash

import (
	"fmt"
	"slices"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

// A LatLon is a point on the globe, with Lat in [-90, 90] and Lon in [-180, 180].
// It is the same type as quadtree.LatLon.
type LatLon = struct{ Lat, Lon float64 }

func onGlobe(p LatLon) bool {
	return p.Lat >= -90 && p.Lat <= 90 && p.Lon >= -180 && p.Lon <= 180
}

func checkPoint(p LatLon) error {
	if err := sphere.Check(p.Lat, p.Lon); err != nil {
		return fmt.Errorf("geohash: %w", err)
	}
	return nil
}

// Encode returns the cell that holds p and has chars characters, from 1 to
// [MaxChars]. The result is bit for bit what bisection gives: a point on a border
// goes to the cell on its north or east, and latitude 90 and longitude 180 go to
// the last cell. It takes constant time and does not allocate.
func Encode(p LatLon, chars int) (Hash, error) {
	return encode(p, chars)
}

// encodePlain is Encode in Go alone.
func encodePlain(p LatLon, chars int) (Hash, error) {
	if chars < 1 || chars > MaxChars {
		return Hash{}, checkChars(chars)
	}
	if !onGlobe(p) {
		return Hash{}, checkPoint(p)
	}
	return cellAt(rowOf(p.Lat), colOf(p.Lon), chars), nil
}

// AppendEncoded appends what [Encode] gives for each point, in order. It is
// faster than a loop where the processor has vector instructions. If a point is
// invalid it returns dst with nothing added, and an error that gives its index.
func AppendEncoded(dst []Hash, points []LatLon, chars int) ([]Hash, error) {
	if err := checkChars(chars); err != nil {
		return dst, err
	}
	all := slices.Grow(dst, len(points))[:len(dst)+len(points)]
	hashes := all[len(dst):]
	for i := 0; i < len(points); {
		i += encodeGroups(hashes[i:], points[i:], chars)
		for end := min(i+plainRun, len(points)); i < end; i++ {
			p := points[i]
			if !onGlobe(p) {
				return dst, fmt.Errorf("geohash: point %d: %w", i, sphere.Check(p.Lat, p.Lon))
			}
			hashes[i] = cellAt(rowOf(p.Lat), colOf(p.Lon), chars)
		}
	}
	return all, nil
}

// plainRun is how many points Go encodes each time that encodeGroups stops.
const plainRun = 4
