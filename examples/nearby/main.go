// Nearby prints the places nearest to a position, and can draw the search.
//
//	go run ./examples/nearby -lat 50.8 -lon 4.4 -k 5 -svg search.svg places.csv
//
// The file is CSV with a header that names the columns name, lat and lon.
// Without a file it searches a built-in sample.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
)

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "nearby:", err)
		os.Exit(1)
	}
}

const usage = `usage: nearby [flags] [FILE]

Prints the places nearest to a position, with their distances and geohashes.
FILE is a table whose header names the columns name, lat and lon (or Y and X),
with commas, semicolons or tabs between them, or - for standard input. Without
it, nearby searches made-up parcel lockers around Belgian towns.

`

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("nearby", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	var from quadtree.LatLon
	flags.Float64Var(&from.Lat, "lat", 50.66, "latitude to search from, in `degrees`")
	flags.Float64Var(&from.Lon, "lon", 4.85, "longitude to search from, in `degrees`")
	k := flags.Int("k", 10, "the most places to print")
	km := flags.Float64("km", math.Inf(1), "the greatest distance, in `kilometers`")
	svg := flags.String("svg", "", "draw the tree's cells and the search to this `file`")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	if flags.NArg() > 1 {
		return fmt.Errorf("unexpected %q: give one file, after the flags", flags.Arg(1))
	}
	if !(*km >= 0) {
		return fmt.Errorf("-km %v is not zero or more", *km)
	}

	var places quadtree.Globe[string]
	if err := load(&places, flags.Arg(0), stdin, stderr); err != nil {
		return err
	}
	hits, err := places.AppendNearest(nil, from, *k, *km*1000, nil)
	if err != nil {
		return err
	}
	for _, hit := range hits {
		cell, err := geohash.Encode(hit.Point, 7)
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "%9.2f km  %s  %s\n", hit.Distance/1000, cell, hit.Value)
	}
	if len(hits) == 0 {
		fmt.Fprintf(stderr, "none of the %d places matches\n", places.Len())
	}
	if *svg != "" {
		return os.WriteFile(*svg, draw(&places, from, hits), 0o644)
	}
	return nil
}

func load(places *quadtree.Globe[string], path string, stdin io.Reader, progress io.Writer) error {
	switch path {
	case "":
		return places.Load(sample)
	case "-":
		return readPlaces(places, stdin, progress)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := readPlaces(places, f, progress); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
