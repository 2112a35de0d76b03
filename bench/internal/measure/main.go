package measure

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"
)

var errSkipped = errors.New("skipped")

// Main is the command that runs suites: those named by its arguments, or all.
// It prints their tables, and with -write it publishes them.
func Main(suites ...Suite) {
	write := flag.Bool("write", false, "update results/, docs/performance.md and docs/ratios.svg")
	show := flag.Bool("show", false, "run nothing, and print the stored results in full; with -write, publish them again")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: compare [-show] [-write] [SUITE | SUITE/GROUP]...")
		flag.PrintDefaults()
		for _, suite := range suites {
			fmt.Fprintf(os.Stderr, "%s:", suite.Name)
			for _, g := range suite.Groups {
				fmt.Fprint(os.Stderr, " ", g.Name)
				if g.Long {
					fmt.Fprint(os.Stderr, " (only when named)")
				}
			}
			fmt.Fprintln(os.Stderr)
		}
	}
	flag.Parse()
	chosen, err := choose(suites, flag.Args(), *show)
	if err == nil {
		var fresh map[string][]groupResult
		if *show {
			err = printStored(chosen)
		} else {
			fresh, err = run(chosen)
		}
		if *write {
			err = errors.Join(err, publish("..", suites, fresh))
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

// choose returns the suites cut down to the groups that names ask for. A whole
// suite includes its long groups only if long is set.
func choose(suites []Suite, names []string, long bool) ([]Suite, error) {
	var chosen []Suite
	var known []string
	for _, suite := range suites {
		whole := len(names) == 0 || slices.Contains(names, suite.Name)
		var groups []Group
		for _, g := range suite.Groups {
			name := suite.Name + "/" + g.Name
			known = append(known, suite.Name, name)
			if whole && (long || !g.Long) || slices.Contains(names, name) {
				groups = append(groups, g)
			}
		}
		if len(groups) > 0 {
			chosen = append(chosen, Suite{suite.Name, groups})
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no suite or group is named %q; -h lists them", name)
		}
	}
	return chosen, nil
}

func printStored(suites []Suite) error {
	if _, err := os.Stat("results"); err != nil {
		return fmt.Errorf("%w (run this in the bench folder)", err)
	}
	for _, suite := range suites {
		result, err := load("results", suite, nil)
		if err != nil {
			return err
		}
		fmt.Print(result.markdown())
	}
	return nil
}

// run measures every group. One that fails does not stop the others.
func run(suites []Suite) (map[string][]groupResult, error) {
	fresh := map[string][]groupResult{}
	var failures []error
	start := time.Now()
	for i, suite := range suites {
		for _, g := range suite.Groups {
			fmt.Fprintf(os.Stderr, "[%d of %d, %v] %s/%s\n", i+1, len(suites), time.Since(start).Round(time.Second), suite.Name, g.Name)
			switch result, err := runGroup(g); {
			case err == nil:
				fresh[suite.Name] = append(fresh[suite.Name], result)
			case errors.Is(err, errSkipped):
				fmt.Fprintf(os.Stderr, "    %v\n", err)
			default:
				failures = append(failures, fmt.Errorf("%s/%s: %w", suite.Name, g.Name, err))
			}
			debug.FreeOSMemory()
		}
		fmt.Print(suiteResult{suite.Name, fresh[suite.Name]}.markdown())
	}
	return fresh, errors.Join(failures...)
}

func runGroup(g Group) (groupResult, error) {
	result := groupResult{Name: g.Name, Machine: machine()}
	c := new(console)
	s := &Session{host: c}
	s.race = func(r Race) {
		s.Logf("%s", r.Name)
		s.Check(r.check())
		result.Races = append(result.Races, r.time())
	}
	s.figure = func(f Figure) { result.Figures = append(result.Figures, f) }
	err := c.run(func() { g.Run(s) })
	return result, err
}
