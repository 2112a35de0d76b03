package quadtree_test

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/quadtree"
)

func ExampleGlobe() {
	var towns quadtree.Globe[string]
	err := towns.Load(maps.All(map[quadtree.LatLon]string{
		{Lat: -18.14, Lon: 178.44}:  "Suva",
		{Lat: -16.43, Lon: 179.38}:  "Labasa",
		{Lat: -21.14, Lon: -175.20}: "Nukuʻalofa",
	}))
	if err != nil {
		log.Fatal(err)
	}
	hits, err := towns.Nearest(quadtree.LatLon{Lat: -17, Lon: -179.5}, 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s, %.0f km\n", hit.Value, hit.Distance/1000)
	}
	// Output:
	// Labasa, 135 km
	// Suva, 252 km
}

func ExampleTree() {
	level, err := quadtree.New[string](quadtree.Rect{Max: quadtree.Point{X: 1000, Y: 1000}})
	if err != nil {
		log.Fatal(err)
	}
	for name, p := range map[string]quadtree.Point{"chest": {X: 30, Y: 40}, "door": {X: 500, Y: 20}} {
		if err := level.Insert(p, name); err != nil {
			log.Fatal(err)
		}
	}
	screen := quadtree.Rect{Max: quadtree.Point{X: 320, Y: 200}}
	for p, name := range level.InRect(screen) {
		fmt.Println(name, "is on screen at", p)
	}
	// Output: chest is on screen at {30 40}
}

func ExampleTracker() {
	var taxis quadtree.Tracker[string]
	for _, report := range []struct {
		id       string
		lat, lon float64
	}{
		{"cab-1", 51.5080, -0.1280},
		{"cab-2", 51.5500, -0.1000},
		{"cab-3", 51.4700, -0.4500},
		{"cab-2", 51.5110, -0.1200}, // it has moved
	} {
		if err := taxis.Set(report.id, quadtree.LatLon{Lat: report.lat, Lon: report.lon}); err != nil {
			log.Fatal(err)
		}
	}
	var busy sync.Map // other goroutines may change it, and it needs no lock of ours
	busy.Store("cab-1", true)

	// The three nearest free taxis within 2 km.
	rider := quadtree.LatLon{Lat: 51.5074, Lon: -0.1278}
	free := func(id string) bool {
		_, taken := busy.Load(id)
		return !taken
	}
	hits, err := taxis.AppendNearest(nil, rider, 3, 2000, free)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s is %.0f m away\n", hit.Value, hit.Distance)
	}
	// Output: cab-2 is 672 m away
}

func ExamplePolygon() {
	var park quadtree.Polygon
	err := json.Unmarshal([]byte(`{"type": "Polygon", "coordinates": [
		[[-73.9730, 40.7644], [-73.9492, 40.7969], [-73.9581, 40.8006], [-73.9819, 40.7681]]
	]}`), &park)
	if err != nil {
		log.Fatal(err)
	}
	var sights quadtree.Globe[string]
	err = sights.Load(maps.All(map[quadtree.LatLon]string{
		{Lat: 40.7794, Lon: -73.9691}: "Belvedere Castle",
		{Lat: 40.7725, Lon: -73.9835}: "Lincoln Center",
	}))
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range sights.InPolygon(&park) {
		fmt.Println(name)
	}
	// Output: Belvedere Castle
}

func ExampleZones() {
	depot, err := quadtree.NewPolygon([]quadtree.LatLon{
		{Lat: 51.50, Lon: -0.14}, {Lat: 51.50, Lon: -0.10}, {Lat: 51.53, Lon: -0.12},
	})
	if err != nil {
		log.Fatal(err)
	}
	var zones quadtree.Zones[string]
	zones.Set("depot", depot)
	fmt.Println(zones.AppendAt(nil, quadtree.LatLon{Lat: 51.51, Lon: -0.12}))
	// Output: [depot]
}

func ExampleFences() {
	depot, err := quadtree.NewPolygon([]quadtree.LatLon{
		{Lat: 51.50, Lon: -0.14}, {Lat: 51.50, Lon: -0.10}, {Lat: 51.53, Lon: -0.12},
	})
	if err != nil {
		log.Fatal(err)
	}
	report := func(crossings []quadtree.Crossing[string, string]) {
		for _, c := range crossings {
			if c.Entered {
				fmt.Println(c.ID, "entered", c.Zone)
			} else {
				fmt.Println(c.ID, "left", c.Zone)
			}
		}
	}

	var fences quadtree.Fences[string, string]
	report(fences.SetZone("depot", depot))
	for _, at := range []quadtree.LatLon{{Lat: 51.51, Lon: -0.12}, {Lat: 51.52, Lon: -0.12}, {Lat: 51.49, Lon: -0.12}} {
		crossings, err := fences.Move("van-1", at)
		if err != nil {
			log.Fatal(err)
		}
		report(crossings)
	}

	// Now and then, drop the vans that have stopped reporting.
	_, left := fences.Expire(10 * time.Minute)
	report(left)
	// Output:
	// van-1 entered depot
	// van-1 left depot
}
