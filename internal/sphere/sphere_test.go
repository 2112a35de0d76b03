package sphere

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheck(t *testing.T) {
	require.NoError(t, Check(-90, 180))
	require.ErrorContains(t, Check(-118, 34), "latitude -118")
	require.ErrorContains(t, Check(0, math.NaN()), "longitude NaN")
}
