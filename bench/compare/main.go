// Compare times this library against others and prints the tables. With
// -write it also publishes them in the manual, and with -show it prints the
// stored results without running anything. Run it from the bench folder:
//
//	go run ./compare [-show] [-write] [SUITE | SUITE/GROUP]...
package main

import (
	adaptersbench "github.com/sysalgo/sysalgo/bench/adapters"
	bitmapbench "github.com/sysalgo/sysalgo/bench/bitmap"
	bloombench "github.com/sysalgo/sysalgo/bench/bloom"
	consistentbench "github.com/sysalgo/sysalgo/bench/consistent"
	geohashbench "github.com/sysalgo/sysalgo/bench/geohash"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	matcherbench "github.com/sysalgo/sysalgo/bench/matcher"
	quadtreebench "github.com/sysalgo/sysalgo/bench/quadtree"
	ratelimitbench "github.com/sysalgo/sysalgo/bench/ratelimit"
	shortenerbench "github.com/sysalgo/sysalgo/bench/shortener"
	triebench "github.com/sysalgo/sysalgo/bench/trie"
)

func main() {
	measure.Main(
		geohashbench.Suite, quadtreebench.Suite, consistentbench.Suite, ratelimitbench.Suite, triebench.Suite,
		matcherbench.Suite, bloombench.Suite, bitmapbench.Suite, shortenerbench.Suite, adaptersbench.Suite,
	)
}
