package geohash

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBoxContains(t *testing.T) {
	for _, c := range []struct {
		west, east float64
		in, out    []float64
	}{
		{-10, 10, []float64{-10, 0, 10}, []float64{-10.1, 10.1, 180}},
		{170, -170, []float64{170, 180, -180, -170}, []float64{169, 0, -169, 190}},
		{-190, -170, []float64{170, 180, -180, -170}, []float64{169, 0, -169}},
		{530, 550, []float64{170, 180, -180, -170}, []float64{169, 0, -169}},
		{-200, 160, []float64{-180, 0, 159, 161}, []float64{math.NaN()}},
		{math.NaN(), 10, nil, []float64{0, 10}},
	} {
		b := Box{South: -5, West: c.west, North: 5, East: c.east}
		for _, lon := range c.in {
			require.True(t, b.Contains(LatLon{5, lon}), "%v %v", b, lon)
			require.False(t, b.Contains(LatLon{5.1, lon}), "%v %v", b, lon)
		}
		for _, lon := range c.out {
			require.False(t, b.Contains(LatLon{0, lon}), "%v %v", b, lon)
		}
	}
}
