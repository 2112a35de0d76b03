package geohashbench

import (
	"math"

	peer "github.com/mmcloughlin/geohash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
)

func decode(s *measure.Session) {
	n := laps(s)
	hashes, err := geohash.AppendEncoded(nil, places(s, batch), geohash.MaxChars)
	s.Check(err)
	texts, words := make([]string, batch), make([]uint64, batch)
	for i, h := range hashes {
		texts[i], words[i] = h.String(), uint64(h.Int64())
	}

	s.Race(measure.Race{
		Name: "Parse+Center", Ops: n * batch, NoAlloc: true, Headline: true,
		Note: "The peer's DecodeCenter does not check its input.",
		Ours: measure.Entrant{Run: repeat(n, func() (sum uint64) {
			for _, text := range texts {
				h, _ := geohash.Parse(text)
				p := h.Center()
				sum += math.Float64bits(p.Lat) ^ math.Float64bits(p.Lon)
			}
			return sum
		})},
		Others: []measure.Entrant{{Name: peerName, Lesser: unchecked, Target: 1.5, Run: repeat(n, func() (sum uint64) {
			for _, text := range texts {
				lat, lon := peer.DecodeCenter(text)
				sum += math.Float64bits(lat) ^ math.Float64bits(lon)
			}
			return sum
		})}, {Name: "reading each byte", Role: measure.Floor, Run: repeat(n, func() (sum uint64) {
			for _, text := range texts {
				for i := range len(text) {
					sum += uint64(text[i])
				}
			}
			return sum
		})}},
	})

	buffer := make([]geohash.Hash, 0, 8)
	s.Race(measure.Race{
		Name: "AppendNeighbors", Ops: n * batch, NoAlloc: true, Brief: true,
		Note: "The peer's call is NeighborsIntWithPrecision, at the same 60 bits. It returns a new slice.",
		Ours: measure.Entrant{Run: repeat(n, func() (sum uint64) {
			for _, h := range hashes {
				for _, neighbor := range h.AppendNeighbors(buffer) {
					sum += uint64(neighbor.Int64())
				}
			}
			return sum
		})},
		Others: []measure.Entrant{{Name: peerName, Lesser: "allocates", Target: 5, Run: repeat(n, func() (sum uint64) {
			for _, word := range words {
				for _, neighbor := range peer.NeighborsIntWithPrecision(word, 60) {
					sum += neighbor
				}
			}
			return sum
		})}},
	})
}
