package geohashbench

import (
	"math"
	"unsafe"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
)

func growth(s *measure.Session) {
	many := places(s, s.Size(1_000_000, 1000))
	tenth := many[:len(many)/10]
	s.Race(measure.Race{
		Name: "AppendEncoded/n=1000000", Ops: len(many), NoAlloc: true,
		Ours:   measure.Entrant{Run: encodeBatch(s, many)},
		Others: []measure.Entrant{{Name: "a tenth as many", Role: measure.Self, Ops: len(tenth), Run: encodeBatch(s, tenth)}},
	})
	s.Figure(measure.Figure{Name: "Memory", Unit: "bytes a hash", Ours: float64(unsafe.Sizeof(geohash.Hash{}))})

	borders, err := geohash.AppendEncoded(nil, tenth, 6)
	s.Check(err)
	corners := make([]geohash.LatLon, len(borders))
	for i, h := range borders {
		corners[i] = geohash.LatLon{Lat: h.Box().South, Lon: h.Box().West}
	}
	const borderNote = "The assembly hands a point on a grid line to the plain Go code."
	s.Race(measure.Race{
		Name: "Encode/on-borders", Ops: len(corners), NoAlloc: true, Note: borderNote,
		Ours:   measure.Entrant{Run: encodeEach(corners)},
		Others: []measure.Entrant{{Name: "places", Role: measure.Self, Run: encodeEach(tenth)}},
	})
	s.Race(measure.Race{
		Name: "AppendEncoded/on-borders", Ops: len(corners), NoAlloc: true, Note: borderNote,
		Ours:   measure.Entrant{Run: encodeBatch(s, corners)},
		Others: []measure.Entrant{{Name: "places", Role: measure.Self, Run: encodeBatch(s, tenth)}},
	})

	centers := many[:s.Size(100, 3)]
	polar := make([]geohash.LatLon, len(centers))
	for i, p := range centers {
		polar[i] = geohash.LatLon{Lat: math.Copysign(89.999, p.Lat), Lon: 180}
	}
	s.Race(measure.Race{
		Name: "CoverCircle/cells=640", Ops: len(centers),
		Ours:   measure.Entrant{Run: coverEach(s, centers, 640)},
		Others: []measure.Entrant{{Name: "64 cells", Role: measure.Self, Run: coverEach(s, centers, 64)}},
	})
	s.Race(measure.Race{
		Name: "CoverCircle/over-a-pole", Ops: len(centers),
		Ours:   measure.Entrant{Run: coverEach(s, polar, 64)},
		Others: []measure.Entrant{{Name: "cities", Role: measure.Self, Run: coverEach(s, centers, 64)}},
	})
}
