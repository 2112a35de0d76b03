package conformance

import (
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

var visitsTypes = []subject{
	saved[visits.Stats, *visits.Stats]{
		add: func(s *visits.Stats, i int) {
			place := geohash.LatLon{Lat: float64(i % 90), Lon: 2}
			s.Record(visits.Visit{Code: key(i), Visitor: uint64(i), HasVisitor: true, Place: place, HasPlace: true})
		},
		list: func(s *visits.Stats) string {
			return eachItem(func(i int) visits.Summary { summary, _ := s.Get(key(i)); return summary })
		},
		shared: true,
	},
}
