// Dedup copies standard input to standard output without repeated lines, in a
// few bytes a line. With -file it also drops the lines of earlier runs.
//
//	go run ./examples/dedup -file seen.bloom < today.txt > fresh.txt
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/sysalgo/sysalgo/examples/internal/textfile"
)

const (
	maxLineBytes  = 16 << 20
	progressLines = 5_000_000
)

const usage = `usage: dedup [-n lines] [-p rate] [-window span] [-file path] < input > output

Dedup prints each line the first time that it appears. It never prints a repeat,
but it drops a new line with chance -p. Blank lines are dropped too. Lines may
end in LF, CRLF or CR, and are printed with LF.

Its memory grows with the number of distinct lines. With -window it holds only
the recent ones: a line is printed again if it has not been seen for that long,
or for up to a quarter longer. The filter is saved to -file when the input ends
or the run is interrupted. A run that fails remembers nothing.

`

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "dedup:", err)
		os.Exit(1)
	}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("dedup", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	var want settings
	flags.Uint64Var(&want.n, "n", 1_000_000, "a first guess at the distinct `lines`; with -window, those in one span")
	flags.Float64Var(&want.p, "p", 1e-9, "the error `rate`: the chance that a new line is taken for a repeat")
	flags.DurationVar(&want.window, "window", 0, "forget a line after this `span`, such as 24h")
	path := flags.String("file", "", "keep the filter at this `path` between runs, one run at a time")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("the lines come from standard input: write < %s", flags.Arg(0))
	}

	seen, err := load(*path)
	if err == nil && seen == nil {
		seen, err = want.newFilter()
	}
	if err != nil {
		return err
	}
	got := settingsOf(seen)
	differs := map[string]bool{"n": want.n != got.n, "p": want.p != got.p, "window": want.window != got.window}
	flags.Visit(func(given *flag.Flag) {
		if differs[given.Name] {
			err = fmt.Errorf("%s was made with -n %d -p %v -window %v; leave out -%s, or use another file", *path, got.n, got.p, got.window, given.Name)
		}
	})
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	err = copyNew(seen, interruptible(ctx, stdin), stdout, stderr)
	if *path == "" || err != nil && !errors.Is(err, errInterrupted) {
		return err
	}
	// Saving comes last, so that a line which was never printed is not remembered.
	return errors.Join(err, save(*path, seen))
}

// copyNew prints the lines that are new to seen.
func copyNew(seen filter, stdin io.Reader, stdout, stderr io.Writer) error {
	out := bufio.NewWriterSize(stdout, 64<<10)
	lines := bufio.NewScanner(textfile.NewReader(bufio.NewReaderSize(flushFirst{stdin, out}, 64<<10)))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(splitLines())
	var read, kept, nextLook uint64
	for lines.Scan() && lines.Err() == nil { // a failed read leaves half a line
		if read++; read%progressLines == 0 {
			fmt.Fprintf(stderr, "dedup: %d lines read, %d kept\n", read, kept)
		}
		if line := lines.Bytes(); len(bytes.TrimSpace(line)) > 0 && seen.Add(line) {
			_, _ = out.Write(line) // Flush reports any error
			_ = out.WriteByte('\n')
			if kept++; kept > nextLook {
				stats := seen.Stats()
				nextLook = kept + stats.Bits/256 // Stats reads every bit, so this keeps it cheap for each line
				if stats.Full {
					nextLook = math.MaxUint64
					fmt.Fprintf(stderr, "dedup: line %d: the filter is full, and will drop more and more new lines; start a new one with a larger -n\n", read)
				}
			}
		}
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf("writing: %w", err)
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over the limit of %d MiB", read+1, maxLineBytes>>20)
	} else if err != nil {
		return fmt.Errorf("reading: %w", err)
	}
	return nil
}
