package quadtree_test

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"

	"github.com/sysalgo/sysalgo/quadtree"
)

func ExampleReadGeoJSON() {
	file := strings.NewReader(`{"type": "FeatureCollection", "features": [
		{"type": "Feature", "id": "park", "properties": {"hectares": 341}, "geometry": {"type": "Polygon", "coordinates": [
			[[-73.9730, 40.7644], [-73.9492, 40.7969], [-73.9581, 40.8006], [-73.9819, 40.7681], [-73.9730, 40.7644]]
		]}},
		{"type": "Feature", "id": "castle", "geometry": {"type": "Point", "coordinates": [-73.9691, 40.7794]}}
	]}`)
	var zones quadtree.Zones[string]
	for feature, err := range quadtree.ReadGeoJSON(file) {
		if err != nil {
			log.Fatal(err)
		}
		if feature.Area != nil {
			zones.Set(feature.ID, feature.Area)
		}
	}
	fmt.Println(zones.AppendAt(nil, quadtree.LatLon{Lat: 40.7794, Lon: -73.9691}))
	// Output: [park]
}

// A ring that crosses the antimeridian is written as two polygons.
func ExamplePolygon_MarshalJSON() {
	area, err := quadtree.NewPolygon([]quadtree.LatLon{{Lat: 0, Lon: 170}, {Lat: 0, Lon: 190}, {Lat: 10, Lon: 190}})
	if err != nil {
		log.Fatal(err)
	}
	text, err := json.Marshal(area)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", text)
	// Output: {"type":"MultiPolygon","coordinates":[[[[170,0],[180,0],[180,5],[170,0]]],[[[-180,0],[-170,0],[-170,10],[-180,5],[-180,0]]]]}
}
