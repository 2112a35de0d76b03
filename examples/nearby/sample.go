package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/sysalgo/sysalgo/quadtree"
)

// sample yields made-up parcel lockers, crowded around real towns.
func sample(yield func(quadtree.LatLon, string) bool) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, town := range []struct {
		name     string
		lat, lon float64
		lockers  int
	}{
		{"Brussels", 50.85, 4.35, 1200},
		{"Antwerp", 51.22, 4.40, 700},
		{"Ghent", 51.05, 3.72, 400},
		{"Liège", 50.63, 5.57, 400},
		{"Charleroi", 50.41, 4.44, 250},
		{"Leuven", 50.88, 4.70, 150},
		{"Namur", 50.47, 4.87, 150},
		{"Hasselt", 50.93, 5.34, 100},
		{"Mons", 50.45, 3.95, 100},
	} {
		for i := range town.lockers {
			spread := 0.02 + 0.04*rng.ExpFloat64()
			p := quadtree.LatLon{Lat: town.lat + spread*rng.NormFloat64(), Lon: town.lon + 1.6*spread*rng.NormFloat64()}
			if !yield(p, fmt.Sprintf("%s locker %d", town.name, i+1)) {
				return
			}
		}
	}
}
