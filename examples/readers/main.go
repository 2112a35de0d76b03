// Readers answers three questions from a log of visits: how many people read
// each day, how many of them came back, and who read two posts but not a third.
//
//	go run ./examples/readers -both launch -and recap -not pricing visits.csv
//
// Without a file it simulates the log.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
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
file the visits are simulated.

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
	if err := flags.Parse(args); err != nil {
		return err
	}
	var log visitLog
	switch flags.NArg() {
	case 0:
		log.simulate()
	case 1:
		if err := log.load(flags.Arg(0), stdin, stderr); err != nil {
			return err
		}
	default:
		return fmt.Errorf("unexpected %q: give one file, after the flags", flags.Arg(1))
	}
	return log.report(stdout, q)
}
