package sphere

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDistance(t *testing.T) {
	const degree = Radius * Degree
	require.Zero(t, Distance(12, 34, 12, 34))
	require.InDelta(t, degree, Distance(0, 179.5, 0, -179.5), 1e-6)
	require.InDelta(t, 2*degree, Distance(89, 0, 89, 180), 1e-6)
	require.InDelta(t, 90*degree, Distance(0, 0, 45, 90), 1e-6)
	require.InDelta(t, 180*degree, Distance(30, 10, -30, -170), 1e-6)
}

func TestCheck(t *testing.T) {
	require.NoError(t, Check(-90, 180))
	require.ErrorContains(t, Check(-118, 34), "latitude -118")
	require.ErrorContains(t, Check(0, math.NaN()), "longitude NaN")
}
