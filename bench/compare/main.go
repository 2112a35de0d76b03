// Compare races this library against others, and prints the tables. With -write
// it also publishes them in the manual. Run it in the bench folder:
//
//	go run ./compare [-rounds N] [-write | SUITE/GROUP/ROW]
//
// Each part of the pattern is a regular expression, and may be empty or left off.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	adaptersbench "github.com/sysalgo/sysalgo/bench/adapters"
	bitmapbench "github.com/sysalgo/sysalgo/bench/bitmap"
	bloombench "github.com/sysalgo/sysalgo/bench/bloom"
	consistentbench "github.com/sysalgo/sysalgo/bench/consistent"
	geohashbench "github.com/sysalgo/sysalgo/bench/geohash"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bench/internal/report"
	matcherbench "github.com/sysalgo/sysalgo/bench/matcher"
	quadtreebench "github.com/sysalgo/sysalgo/bench/quadtree"
	ratelimitbench "github.com/sysalgo/sysalgo/bench/ratelimit"
	shortenerbench "github.com/sysalgo/sysalgo/bench/shortener"
	triebench "github.com/sysalgo/sysalgo/bench/trie"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

var suites = []measure.Suite{
	geohashbench.Suite, quadtreebench.Suite, consistentbench.Suite, ratelimitbench.Suite, triebench.Suite,
	matcherbench.Suite, bloombench.Suite, bitmapbench.Suite, shortenerbench.Suite, adaptersbench.Suite,
}

func main() {
	write := flag.Bool("write", false, "run everything, and rewrite the tables and the chart in ../docs")
	rounds := flag.Int("rounds", 7, "the most rounds that a race has")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: compare [-rounds N] [-write | SUITE/GROUP/ROW]")
		flag.PrintDefaults()
		for _, suite := range suites {
			for _, g := range suite.Groups {
				fmt.Fprintf(os.Stderr, "%s/%s ", suite.Name, g.Name)
			}
			fmt.Fprintln(os.Stderr)
		}
	}
	flag.Parse()
	if flag.NArg() > 1 || *write && flag.NArg() > 0 || *rounds < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := compare(flag.Arg(0), *rounds, *write); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func compare(text string, rounds int, write bool) error {
	const docs = "../docs"
	pattern, err := measure.ParsePattern(text)
	if err != nil {
		return err
	}
	if _, ok := dataset.Path(""); write && !ok {
		return errors.New("-write needs the public data: set SYSALGO_DATA, as CONTRIBUTING.md describes")
	}
	if _, err := os.Stat(docs); write && err != nil {
		return fmt.Errorf("%w; run this in the bench folder", err)
	}

	var results []measure.Result
	var failures []error
	for _, suite := range suites {
		result, errs := measure.Run(suite, measure.Config{Pattern: pattern, Rounds: rounds, Progress: os.Stderr})
		for _, err := range errs {
			if errors.Is(err, measure.ErrSkipped) && !write {
				fmt.Fprintln(os.Stderr, err)
			} else {
				failures = append(failures, err)
			}
		}
		if tables := report.Tables(result); tables != "" {
			fmt.Printf("\n## %s\n%s\n", suite.Name, tables)
			results = append(results, result)
		}
	}
	switch {
	case len(failures) > 0:
		return errors.Join(failures...)
	case len(results) == 0:
		return fmt.Errorf("nothing was measured for %q; -h lists the groups", text)
	case write:
		return report.Publish(docs, fmt.Sprintf("Measured in one run, with `-rounds %d`, on: %s.", rounds, machine()), results)
	}
	return nil
}

// machine describes the hardware and the toolchain. The packages' assembly needs AVX2.
func machine() string {
	text := fmt.Sprintf("%d cores, %s/%s, %s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	if cpu.X86.HasAVX2 {
		text += ", with AVX2"
	}
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux names the processor
	if _, rest, ok := strings.Cut(string(info), "model name\t: "); ok {
		model, _, _ := strings.Cut(rest, "\n")
		return model + ", " + text
	}
	return text
}
