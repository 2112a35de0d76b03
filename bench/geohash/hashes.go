package geohashbench

import (
	"math"

	peer "github.com/mmcloughlin/geohash"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
)

// places returns n positions, each about 2 km from a town.
func places(s *measure.Session, n int) []geohash.LatLon {
	return geodata.LatLons[geohash.LatLon](geodata.Scatter(geodata.Places(s), n, 2, 1))
}

// hashes races the calls that take a few nanoseconds, on input that fits in the cache.
func hashes(s *measure.Session) {
	const n, peerName = 4096, "mmcloughlin/geohash (checks nothing)"
	const spareBits = 4 // the peer's integers have 64 bits, and ours 60
	points := places(s, n)

	s.Race("Encode/to=integer", measure.Loop(measure.Ours, n, func() (sum uint64) {
		for _, p := range points {
			h, _ := geohash.Encode(p, geohash.MaxChars)
			sum += uint64(h.Int64())
		}
		return sum
	}).NoAlloc(), measure.Loop(peerName, n, func() (sum uint64) {
		for _, p := range points {
			sum += peer.EncodeInt(p.Lat, p.Lon) >> spareBits
		}
		return sum
	}))

	buffer := make([]byte, 0, geohash.MaxChars)
	s.Race("Encode/to=text", measure.Loop(measure.Ours, n, func() (sum uint64) {
		for _, p := range points {
			h, _ := geohash.Encode(p, geohash.MaxChars)
			text, _ := h.AppendText(buffer)
			sum += uint64(text[0]) + uint64(text[11])
		}
		return sum
	}).NoAlloc(), measure.Loop(peerName, n, func() (sum uint64) {
		for _, p := range points {
			text := peer.Encode(p.Lat, p.Lon)
			sum += uint64(text[0]) + uint64(text[11])
		}
		return sum
	}))

	encoded, integers := make([]geohash.Hash, n), make([]uint64, n)
	encodeAll := func() []geohash.Hash {
		return measure.Must(geohash.AppendEncoded(encoded[:0], points, geohash.MaxChars))
	}
	peerEncodeAll := func() []uint64 {
		for i, p := range points {
			integers[i] = peer.EncodeInt(p.Lat, p.Lon) >> spareBits
		}
		return integers
	}
	s.Race("Encode/batch",
		measure.Build(measure.Ours, n, encodeAll, func(all []geohash.Hash) uint64 { return sum(input.Convert(all, geohash.Hash.Int64)) }).NoAlloc(),
		measure.Build(peerName, n, peerEncodeAll, sum))

	encoded, integers = encodeAll(), peerEncodeAll()
	texts := input.Convert(encoded, geohash.Hash.String)
	s.Race("Parse+Center", measure.Loop(measure.Ours, n, func() (sum uint64) {
		for _, text := range texts {
			h, _ := geohash.Parse(text)
			p := h.Center()
			sum += math.Float64bits(p.Lat) ^ math.Float64bits(p.Lon)
		}
		return sum
	}).NoAlloc(), measure.Loop(peerName, n, func() (sum uint64) {
		for _, text := range texts {
			lat, lon := peer.DecodeCenter(text)
			sum += math.Float64bits(lat) ^ math.Float64bits(lon)
		}
		return sum
	}))

	neighbors := make([]geohash.Hash, 0, 8)
	s.Race("AppendNeighbors", measure.Loop(measure.Ours, n, func() (sum uint64) {
		for _, h := range encoded {
			for _, neighbor := range h.AppendNeighbors(neighbors) {
				sum += uint64(neighbor.Int64())
			}
		}
		return sum
	}).NoAlloc(), measure.Each(peerName, integers, func(h uint64) uint64 {
		return sum(peer.NeighborsIntWithPrecision(h, 64-spareBits))
	}))
}

func sum[T int64 | uint64](values []T) (total uint64) {
	for _, v := range values {
		total += uint64(v)
	}
	return total
}
