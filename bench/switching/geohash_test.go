package switching

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	peer "github.com/mmcloughlin/geohash"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/geohash"
)

// eachGeohash calls check with seeded points, and with their hashes at every length.
func eachGeohash(t *testing.T, check func(p geohash.LatLon, h geohash.Hash, chars uint)) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 1200 {
		p, chars := geohash.LatLon{Lat: 180*rng.Float64() - 90, Lon: 360*rng.Float64() - 180}, 1+i%12
		h, err := geohash.Encode(p, chars)
		require.NoError(t, err)
		check(p, h, uint(chars))
	}
}

func TestGeohashEncode(t *testing.T) {
	eachGeohash(t, func(p geohash.LatLon, h geohash.Hash, chars uint) {
		require.Equal(t, peer.EncodeWithPrecision(p.Lat, p.Lon, chars), h.String())

		v := peer.EncodeIntWithPrecision(p.Lat, p.Lon, 5*chars)
		require.EqualValues(t, v, h.Int64()>>(60-5*chars))
		back, err := geohash.FromInt64(int64(v)<<(60-5*chars), int(chars))
		require.NoError(t, err)
		require.Equal(t, h, back)
		require.Equal(t, peer.ConvertIntToString(v, chars), back.String())
		fromText, _ := peer.ConvertStringToInt(h.String())
		require.Equal(t, v, fromText)
		if chars <= 6 && v != 0 {
			_, err = geohash.FromInt64(int64(v), int(chars))
			require.ErrorContains(t, err, "shift it left")
		}

		full, err := geohash.AppendEncoded(nil, []geohash.LatLon{p}, 12)
		require.NoError(t, err)
		require.Equal(t, peer.Encode(p.Lat, p.Lon), full[0].String())
		back, err = geohash.FromInt64(int64(peer.EncodeInt(p.Lat, p.Lon)>>4), 12)
		require.NoError(t, err)
		require.Equal(t, full[0], back)
	})
}

func TestGeohashDecode(t *testing.T) {
	eachGeohash(t, func(_ geohash.LatLon, h geohash.Hash, _ uint) {
		parsed, err := geohash.Parse(h.String())
		require.NoError(t, err)
		lat, lon := peer.DecodeCenter(h.String())
		require.Equal(t, geohash.LatLon{Lat: lat, Lon: lon}, parsed.Center())
		b := peer.BoundingBox(h.String())
		require.Equal(t, geohash.Box{South: b.MinLat, West: b.MinLng, North: b.MaxLat, East: b.MaxLng}, parsed.Box())
		lat, lon = peer.Decode(h.String())
		require.True(t, parsed.Box().Contains(geohash.LatLon{Lat: lat, Lon: lon}))
	})
	for _, text := range []string{"u4pru", "u4pra", "u4pruydqqvj8", "u4pruydqqvj8x", "u4 ", "U4PRU", ""} {
		_, err := geohash.Parse(text)
		require.Equal(t, peer.Validate(strings.ToLower(text)) == nil && text != "", err == nil, text)
	}
}

func TestGeohashNeighbors(t *testing.T) {
	eachGeohash(t, func(_ geohash.LatLon, h geohash.Hash, _ uint) {
		b, ours := h.Box(), h.AppendNeighbors(nil)
		if b.South == -90 || b.North == 90 {
			require.Len(t, ours, 5)
			_, hasNorth := h.Neighbor(geohash.North)
			require.Equal(t, b.North < 90, hasNorth)
			return
		}
		require.Len(t, ours, 8)
		for d, want := range peer.Neighbors(h.String()) {
			one, _ := h.Neighbor(geohash.Direction(d))
			require.Equal(t, want, ours[d].String())
			require.Equal(t, peer.Neighbor(h.String(), peer.Direction(d)), one.String())
		}
	})
}

// Whatever is near, by a cell and its neighbours, is in the ranges of a cover.
func TestGeohashNearMe(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	here := geohash.LatLon{Lat: 51.4779, Lon: 0}
	cell := peer.EncodeWithPrecision(here.Lat, here.Lon, 6)
	block := append(peer.Neighbors(cell), cell)
	cells, err := geohash.CoverCircle(here, 500, 16)
	require.NoError(t, err)
	near := 0
	for range 2000 {
		p := geohash.LatLon{Lat: here.Lat + 0.005*rng.NormFloat64(), Lon: math.Sin(rng.NormFloat64()) / 100}
		if geohash.Distance(here, p) <= 500 {
			near++
			text := peer.Encode(p.Lat, p.Lon)
			require.Contains(t, block, text[:6])
			require.True(t, slices.ContainsFunc(geohash.Ranges(cells), func(r geohash.Range) bool {
				return r.First.String() <= text && text <= r.Last.String()
			}))
		}
	}
	require.Greater(t, near, 200)
}
