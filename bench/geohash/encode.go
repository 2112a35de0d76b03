package geohashbench

import (
	"math"

	peer "github.com/mmcloughlin/geohash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
)

const (
	unchecked     = "checks nothing"
	uncheckedNote = "The peer's EncodeInt is assembly that checks neither the input nor the cell's edge."
)

func encode(s *measure.Session) {
	points, n := places(s, batch), laps(s)
	checkAgreement(s, points)

	text := make([]byte, 0, geohash.MaxChars)
	s.Race(measure.Race{
		Name: "Encode+AppendText", Ops: n * batch, NoAlloc: true, Brief: true,
		Note: "The peer has no call that appends, and allocates its string.",
		Ours: measure.Entrant{Run: repeat(n, func() (sum uint64) {
			for _, p := range points {
				h, _ := geohash.Encode(p, geohash.MaxChars)
				t, _ := h.AppendText(text)
				sum += uint64(t[0]) + uint64(t[11])
			}
			return sum
		})},
		Others: []measure.Entrant{{Name: peerName, Lesser: "allocates, checks nothing", Target: 2.5, Run: repeat(n, func() (sum uint64) {
			for _, p := range points {
				t := peer.Encode(p.Lat, p.Lon)
				sum += uint64(t[0]) + uint64(t[11])
			}
			return sum
		})}},
	})

	s.Race(measure.Race{
		Name: "Encode", Ops: n * batch, NoAlloc: true, Headline: true, Note: uncheckedNote,
		Ours: measure.Entrant{Run: repeat(n, encodeEach(points))},
		Others: []measure.Entrant{{Name: peerName, Lesser: unchecked, Target: 1, Run: repeat(n, func() (sum uint64) {
			for _, p := range points {
				sum += peer.EncodeInt(p.Lat, p.Lon) >> 4
			}
			return sum
		})}, {Name: "one call", Role: measure.Floor, Run: repeat(n, func() (sum uint64) {
			for _, p := range points {
				sum += mixBits(p)
			}
			return sum
		})}},
	})

	words, copied := make([]uint64, batch), make([]geohash.LatLon, batch)
	s.Race(measure.Race{
		Name: "AppendEncoded", Ops: n * batch, NoAlloc: true, Brief: true, Note: uncheckedNote,
		Ours: measure.Entrant{Run: repeat(n, encodeBatch(s, points))},
		Others: []measure.Entrant{{Name: peerName, Lesser: unchecked, Target: 2, Run: repeat(n, func() uint64 {
			for i, p := range points {
				words[i] = peer.EncodeInt(p.Lat, p.Lon)
			}
			return words[batch-1] >> 4
		})}, {Name: "copying the points", Role: measure.Floor, Run: repeat(n, func() uint64 {
			return uint64(copy(copied, points))
		})}},
	})
}

// checkAgreement compares whole answers, of which the races' digests see a part.
func checkAgreement(s *measure.Session, points []geohash.LatLon) {
	hashes, err := geohash.AppendEncoded(nil, points, geohash.MaxChars)
	s.Check(err)
	for i, p := range points {
		if want := peer.Encode(p.Lat, p.Lon); hashes[i].String() != want {
			s.Fatalf("%v gives %v, and the peer gives %v", p, hashes[i], want)
		}
	}
}

//go:noinline
func mixBits(p geohash.LatLon) uint64 { return math.Float64bits(p.Lat) ^ math.Float64bits(p.Lon) }

// encodeEach returns a loop over Encode. If it were inlined, the compiler would
// inline nothing inside its copy of the closure.
//
//go:noinline
func encodeEach(points []geohash.LatLon) func() uint64 {
	return func() (sum uint64) {
		for _, p := range points {
			h, _ := geohash.Encode(p, geohash.MaxChars)
			sum += uint64(h.Int64())
		}
		return sum
	}
}

func encodeBatch(s *measure.Session, points []geohash.LatLon) func() uint64 {
	buffer := make([]geohash.Hash, 0, len(points))
	return func() uint64 {
		hashes, err := geohash.AppendEncoded(buffer, points, geohash.MaxChars)
		s.Check(err)
		return uint64(hashes[len(hashes)-1].Int64())
	}
}
