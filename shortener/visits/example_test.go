package visits_test

import (
	"fmt"
	"log"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

func ExampleStats() {
	paris := geohash.LatLon{Lat: 48.86, Lon: 2.35}
	lyon := geohash.LatLon{Lat: 45.76, Lon: 4.84}

	var stats visits.Stats
	stats.Record(visits.Visit{Code: "menu", Visitor: 7, HasVisitor: true, Place: paris, HasPlace: true})
	stats.Record(visits.Visit{Code: "menu", Visitor: 7, HasVisitor: true, Place: paris, HasPlace: true})
	stats.Record(visits.Visit{Code: "menu", Visitor: 8, HasVisitor: true})
	stats.Record(visits.Visit{Code: "map", Place: lyon, HasPlace: true})

	menu, _ := stats.Get("menu")
	fmt.Println(menu.Visits, "visits by", menu.Visitors, "people, from", menu.Cells)

	top, err := stats.TopNear(lyon, 50_000, 10)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("near Lyon:", top)
	// Output:
	// 3 visits by 2 people, from [{u09tv 2}]
	// near Lyon: [{map 1}]
}
