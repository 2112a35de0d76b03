package bloomlayout

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// Filters made with the same n and p must merge, on any machine and in any
// release. So these shapes must never change.
func TestGoldenShapes(t *testing.T) {
	for _, want := range []Shape{
		{1, 0.5, 1, 1, 1},
		{1, 1e-9, 1, 1, 2},
		{1e6, 1e-2, 1, 19854, 1},
		{1e6, 1e-6, 1, 30842, 2},
		{1e9, 1e-3, 237, 129844, 1},
		{1e9, 1e-9, 710, 43287, 3},
	} {
		got, err := Size(want.Capacity, want.Rate)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}

	digest := sha256.New()
	for n := uint64(1); n < 1e10; n = 3*n + 1 {
		for p := 0.99; p >= MinRate; p /= 7 {
			s, err := Size(n, p)
			require.NoError(t, err)
			saved := s.Encode()
			back, err := DecodeShape(saved)
			require.NoError(t, err)
			require.Equal(t, s, back)
			digest.Write(saved[:])
		}
	}
	require.Equal(t, "97263b4dad6f5c92", hex.EncodeToString(digest.Sum(nil)[:8]))
}

// Expanding (1 - q^keys)^8 by the binomial theorem gives the mean in closed
// form, since the mean of x^keys is (1 - (1-x)/rows)^n.
func TestMeanRateMatchesClosedForm(t *testing.T) {
	for _, c := range [][2]uint64{{40, 1}, {100, 2}, {1000, 30}, {1e6, 20_000}, {1e6, 3000}, {1e11, 3e9}} {
		want, coefficient := 0.0, 1.0
		for j := 0.0; j <= 8; j++ {
			want += coefficient * math.Exp(float64(c[0])*math.Log1p((math.Pow(63.0/64, j)-1)/float64(c[1])))
			coefficient *= (j - 8) / (j + 1)
		}
		got, _ := lineMoments(c[0], c[1])
		require.InEpsilon(t, want, got, 1e-6, "%v", c)
	}
}

func TestLog2(t *testing.T) {
	for x := 0.999; x > MinRate; x *= 0.37 {
		require.InDelta(t, math.Log2(x), log2(x), 1e-6)
	}
}

func TestDecodeShapeRefusesImpossibleShapes(t *testing.T) {
	for _, s := range []Shape{
		{0, 0.1, 1, 1, 1}, {1, 0, 1, 1, 1}, {1, 1, 1, 1, 1}, {1, math.NaN(), 1, 1, 1},
		{1, 0.1, 0, 1, 1}, {1, 0.1, 1, 0, 1}, {1, 0.1, 1, 1, 0}, {1, 0.1, 1, 1, maxProbes + 1},
		{1, 0.1, 1, maxSegmentLines + 1, 1}, {1, 0.1, 1, 1 << 63, 2}, {1, 0.1, 1 << 48, 1 << 16, 1}, {1, 0.1, 1000, 1, 1},
	} {
		_, err := DecodeShape(s.Encode())
		require.Error(t, err, "%+v", s)
	}
}
