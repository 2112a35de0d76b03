package geohash_test

import (
	"cmp"
	"fmt"
	"log"
	"slices"
	"sort"
	"strings"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
)

func ExampleEncode() {
	h, err := geohash.Encode(geohash.LatLon{Lat: 57.64911, Lon: 10.40744}, 7)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(h, h.Truncate(4)) // u4pruyd u4pr
	// Output: u4pruyd u4pr
}

func ExampleHash() {
	h, err := geohash.Parse("U4PRUYD")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", h.Center())
	fmt.Println(h.AppendNeighbors(nil))
	// Output:
	// {57.6487 10.4075}
	// [u4pruyf u4pruyg u4pruye u4pruy7 u4pruy6 u4pruy3 u4pruy9 u4pruyc]
}

// Two people in Greenwich stand on either side of the prime meridian.
func ExampleHash_DistanceRange() {
	west, _ := geohash.Encode(geohash.LatLon{Lat: 51.4779, Lon: -0.0001}, 7)
	east, _ := geohash.Encode(geohash.LatLon{Lat: 51.4779, Lon: 0.0001}, 7)
	shared := geohash.CommonPrefix(west, east).Len()
	lo, hi := west.DistanceRange(east)
	fmt.Printf("%v and %v share %d characters, and are %.0f to %.0f m apart\n", west, east, shared, lo, hi)
	// Output: gcpuzgr and u10hb52 share 0 characters, and are 0 to 244 m apart
}

func ExampleCharsFor() {
	home := geohash.LatLon{Lat: 48.8584, Lon: 2.2945}
	cell, err := geohash.Encode(home, geohash.CharsFor(1000, home.Lat))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("somewhere in", cell)
	// Output: somewhere in u09tu
}

func ExampleCoverCircle() {
	here := geohash.LatLon{Lat: 51.4779, Lon: 0}
	cells, err := geohash.CoverCircle(here, 500, 8)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range geohash.Ranges(cells) {
		fmt.Printf("hash BETWEEN '%v' AND '%v'\n", r.First, r.Last)
	}
	// Output:
	// hash BETWEEN 'gcpuzf' AND 'gcpuzgzzzzzz'
	// hash BETWEEN 'gcpuzuj' AND 'gcpuzujzzzzz'
	// hash BETWEEN 'gcpuzun' AND 'gcpuzupzzzzz'
	// hash BETWEEN 'u10hb4' AND 'u10hb5zzzzzz'
	// hash BETWEEN 'u10hbh' AND 'u10hbhzzzzzz'
}

// A sorted slice stands in for a database's index.
func ExampleRanges() {
	type row struct {
		key  int64
		name string
		at   geohash.LatLon
	}
	var table []row
	for name, at := range map[string]geohash.LatLon{
		"Cutty Sark":   {Lat: 51.4829, Lon: -0.0096},
		"Maze Hill":    {Lat: 51.4826, Lon: 0.0029},
		"Tower Bridge": {Lat: 51.5055, Lon: -0.0754},
	} {
		h, err := geohash.Encode(at, geohash.MaxChars)
		if err != nil {
			log.Fatal(err)
		}
		table = append(table, row{h.Int64(), name, at})
	}
	slices.SortFunc(table, func(a, b row) int { return cmp.Compare(a.key, b.key) })
	between := func(first, last int64) []row {
		from := sort.Search(len(table), func(i int) bool { return table[i].key >= first })
		to := sort.Search(len(table), func(i int) bool { return table[i].key > last })
		return table[from:to]
	}

	here := geohash.LatLon{Lat: 51.4779, Lon: 0}
	cells, err := geohash.CoverCircle(here, 1000, 16)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range geohash.Ranges(cells) {
		for _, place := range between(r.First.Int64(), r.Last.Int64()) {
			if geohash.Distance(here, place.at) <= 1000 {
				fmt.Println(place.name)
			}
		}
	}
	// Output:
	// Cutty Sark
	// Maze Hill
}

func ExampleCoverBox() {
	fiji := geohash.Box{South: -19.3, West: 176.8, North: -15.7, East: -178.2}
	cells, err := geohash.CoverBox(fiji, 8)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cells)
	// Output: [2h 2j0 2j1 ru rvj rvn rvp]
}

func ExampleCoverPolygon() {
	park := []geohash.LatLon{
		{Lat: 40.7644, Lon: -73.9730}, {Lat: 40.7969, Lon: -73.9492},
		{Lat: 40.8006, Lon: -73.9581}, {Lat: 40.7681, Lon: -73.9819},
	}
	cells, err := geohash.CoverPolygon([][]geohash.LatLon{park}, 8)
	if err != nil {
		log.Fatal(err)
	}
	var terms []string
	var args []any
	for _, r := range geohash.Ranges(cells) {
		terms = append(terms, "cell BETWEEN ? AND ?")
		args = append(args, r.First, r.Last) // for an integer column, their Int64
	}
	query := "SELECT name, lat, lon FROM places WHERE " + strings.Join(terms, " OR ")

	fmt.Println(query)
	fmt.Println(args...)
	// Output:
	// SELECT name, lat, lon FROM places WHERE cell BETWEEN ? AND ? OR cell BETWEEN ? AND ? OR cell BETWEEN ? AND ?
	// dr5ru dr5ruzzzzzzz dr72h dr72j1zzzzzz dr72j4 dr72j5zzzzzz
}

// An area goes from a GeoJSON file to SQL ranges.
func ExampleCoverMultiPolygon() {
	file := strings.NewReader(`{"type": "Feature", "id": "Taveuni", "geometry": {"type": "MultiPolygon", "coordinates": [
		[[[179.88, -16.97], [180, -17.00], [180, -16.78], [179.88, -16.97]]],
		[[[-180, -17.00], [-179.82, -16.80], [-179.87, -16.68], [-180, -16.78], [-180, -17.00]]]
	]}}`)
	for feature, err := range quadtree.ReadGeoJSON(file) {
		if err != nil {
			log.Fatal(err)
		}
		cells, err := geohash.CoverMultiPolygon(feature.Area.Parts(), 8)
		if err != nil {
			log.Fatal(err)
		}
		for _, r := range geohash.Ranges(cells) {
			fmt.Printf("%s: cell BETWEEN '%v' AND '%v'\n", feature.ID, r.First, r.Last)
		}
	}
	// Output:
	// Taveuni: cell BETWEEN '2hbp' AND '2hbpzzzzzzzz'
	// Taveuni: cell BETWEEN '2j' AND '2j00zzzzzzzz'
	// Taveuni: cell BETWEEN '2j014' AND '2j0151zzzzzz'
	// Taveuni: cell BETWEEN '2j0154' AND '2j0154zzzzzz'
	// Taveuni: cell BETWEEN 'ruzz' AND 'ruzzzzzzzzzz'
	// Taveuni: cell BETWEEN 'rvpb' AND 'rvpbzzzzzzzz'
}

func ExampleCells() {
	cells, err := geohash.Cells(geohash.Box{South: 51.4, West: -0.3, North: 51.6, East: 0.1}, 4)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slices.Collect(cells))
	// Output: [gcpu gcpv u10h u10j]
}

func ExampleFromInt64() {
	const theirs, chars = 27416314, 5 // another library's number, in its low 25 bits
	h, err := geohash.FromInt64(theirs<<(60-5*chars), chars)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(h, h.Int64()>>(60-5*h.Len()))
	// Output: u4pru 27416314
}
