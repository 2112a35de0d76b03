// Geofence drives made-up vans among zones, prints who entered and left which, and
// can draw the map.
//
//	go run ./examples/geofence -vans 3 -svg map.svg zones.geojson
//
// The file is GeoJSON. Without a file it uses a built-in sample.
package main

import (
	"bytes"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/sysalgo/sysalgo/quadtree"
)

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "geofence:", err)
		os.Exit(1)
	}
}

const usage = `usage: geofence [flags] [FILE]

Drives made-up vans from zone to zone, and prints each that they enter and leave.
FILE is GeoJSON, or - for standard input. Without it, geofence uses made-up
delivery areas.

`

// sample holds made-up areas. Two overlap, one has a hole, one is thin, and one has two parts.
//
//go:embed sample.geojson
var sample []byte

const (
	legSteps = 12        // the moves from one stop to the next
	maxMoves = 1_000_000 // of all the vans together
)

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("geofence", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	vans := flags.Int("vans", 3, "the number of vans")
	steps := flags.Int("steps", 2*legSteps, "the moves that each van makes")
	seed := flags.Uint64("seed", 1, "picks the routes")
	property := flags.String("name", "name", "the `property` that names a zone")
	svg := flags.String("svg", "", "draw the zones, their cells and the routes to this `file`")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	if flags.NArg() > 1 {
		return fmt.Errorf("unexpected %q: give one file, after the flags", flags.Arg(1))
	}
	if *vans < 1 || *steps < 1 || *steps > maxMoves / *vans {
		return fmt.Errorf("-vans %d and -steps %d must be positive, and make at most %d moves", *vans, *steps, maxMoves)
	}

	zones, err := load(flags.Arg(0), *property, stdin, stderr)
	if err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(*seed, 0))
	routes := make([][]quadtree.LatLon, *vans)
	for van := range routes {
		routes[van] = route(rng, zones, *steps)
	}
	if err := drive(stdout, zones, routes); err != nil || *svg == "" {
		return err
	}
	picture, err := draw(zones, routes)
	if err != nil {
		return err
	}
	return os.WriteFile(*svg, picture, 0o644)
}

func load(path, property string, stdin io.Reader, notes io.Writer) ([]zone, error) {
	switch path {
	case "":
		return readZones(bytes.NewReader(sample), property, notes)
	case "-":
		return readZones(stdin, property, notes)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	zones, err := readZones(f, property, notes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return zones, nil
}

// drive moves the vans along their routes, and prints how their zones change.
func drive(w io.Writer, zones []zone, routes [][]quadtree.LatLon) error {
	var fences quadtree.Fences[int, int]
	for id, z := range zones {
		fences.SetZone(id, z.area)
	}
	verbs := map[bool]string{false: "left", true: "entered"}
	for step := range routes[0] {
		for van, route := range routes {
			crossings, err := fences.Move(van, route[step])
			if err != nil {
				return err
			}
			for _, c := range crossings {
				fmt.Fprintf(w, "%3d  van %d %-7s %q\n", step, van+1, verbs[c.Entered], zones[c.Zone].name)
			}
		}
	}
	return nil
}

// route returns a start and so many moves, in straight legs from zone to zone.
func route(rng *rand.Rand, zones []zone, steps int) []quadtree.LatLon {
	stop := func() quadtree.LatLon {
		b := zones[rng.IntN(len(zones))].area.Bounds()
		if b.West > b.East {
			b.East += 360
		}
		return quadtree.LatLon{Lat: b.South + rng.Float64()*(b.North-b.South), Lon: b.West + rng.Float64()*(b.East-b.West)}
	}
	points := make([]quadtree.LatLon, steps+1)
	from, to := quadtree.LatLon{}, stop()
	for i := range points {
		if i%legSteps == 0 {
			from, to = to, stop()
		}
		along := float64(i%legSteps) / legSteps
		points[i] = quadtree.LatLon{
			Lat: from.Lat + along*(to.Lat-from.Lat),
			Lon: math.Remainder(from.Lon+along*math.Remainder(to.Lon-from.Lon, 360), 360),
		}
	}
	return points
}
