// Readers answers three questions from a log of visits: how many people read
// each day, how many of them came back, and who read two posts but not a third.
//
//	go run ./examples/readers -both launch -and recap -not pricing visits.csv
//
// Without a file it simulates the log. It then also prints the memory and the
// time that a Go map, a flat bitset and package bitmap take to count readers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

const (
	maxVisits = 50_000_000
	maxPosts  = 1_000_000
)

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "readers:", err)
		os.Exit(1)
	}
}

const usage = `usage: readers [flags] [FILE]

Prints the readers of each day, the share of them who came back a week later,
and those who read two posts but not a third. FILE is a table whose header names
the columns post, reader and date, or - for standard input. A reader is a whole
number, and a date is like 2026-03-31, 31 Mar 2026 or 31.03.2026. Without a
file the visits are simulated, and three ways to count them are compared.

`

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("readers", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	var q question
	flags.StringVar(&q.both, "both", "", "a `post` that was read (default: the most read that is left)")
	flags.StringVar(&q.and, "and", "", "another `post` that was read (the same default)")
	flags.StringVar(&q.not, "not", "", "a `post` that was not read (the same default)")
	users := flags.Uint64("users", 50_000_000, "simulated reader IDs are below this")
	popular := flags.Int("popular", 10_000_000, "visits to the popular post, in the comparison")
	posts := flags.Int("posts", 50, "number of small posts, in the comparison")
	small := flags.Int("small", 1000, "visits to each small post, in the comparison")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 1:
		return fmt.Errorf("unexpected %q: give one file, after the flags", flags.Arg(1))
	case *users == 0:
		return errors.New("-users 0 must be at least 1")
	case *popular < 1 || *popular > maxVisits:
		return fmt.Errorf("-popular %d is outside 1 to %d", *popular, maxVisits)
	case *posts < 1 || *posts > maxPosts:
		return fmt.Errorf("-posts %d is outside 1 to %d", *posts, maxPosts)
	case *small < 1 || *small > maxVisits / *posts:
		return fmt.Errorf("-small %d is outside 1 to %d, the most for %d posts", *small, maxVisits / *posts, *posts)
	}

	var log visitLog
	if flags.NArg() == 1 {
		if err := log.load(flags.Arg(0), stdin, stderr); err != nil {
			return err
		}
		return log.report(stdout, q)
	}
	log.simulate(*users)
	if err := log.report(stdout, q); err != nil {
		return err
	}
	fmt.Fprintln(stdout)
	return compare(stdout, stderr, traffic{"popular", 1, *popular, *users}, traffic{"small", *posts, *small, *users})
}
