package shortenerbench

import (
	"fmt"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

// statistics records ten visits for each link. Nearly every one brings its link a
// new visitor and a new place, which is the worst case.
func statistics(s *measure.Session) {
	recording := func(name string, links int) measure.Entrant {
		r := input.Rand(1)
		log := input.Make(10*links, func(int) visits.Visit {
			return visits.Visit{
				Code:    fmt.Sprintf("c%06d", r.IntN(links)),
				Visitor: r.Uint64N(1_000_000), HasVisitor: true,
				Place: geohash.LatLon{Lat: 40 + 10*r.Float64(), Lon: 10 * r.Float64()}, HasPlace: true,
			}
		})
		record := func() *visits.Stats {
			stats := new(visits.Stats)
			for _, v := range log {
				stats.Record(v)
			}
			return stats
		}
		_, size := measure.Heap(len(log), record)
		s.Figure("Memory/visits.Stats/"+name, "bytes a visit", size, nil)
		return measure.Build(name, len(log), record, func(stats *visits.Stats) (total uint64) {
			for _, summary := range stats.All() {
				total += summary.Visits
			}
			return total
		}).WantAll()
	}
	n := s.Size(2000, 20)
	s.Growth("visits.Stats.Record", recording("links=20k", 10*n), recording("links=2k", n))
}
