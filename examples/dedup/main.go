// Dedup copies standard input to standard output without repeated lines, in
// fixed memory. With -file it also drops the lines of earlier runs.
//
//	go run ./examples/dedup -file seen.bloom < today.txt > fresh.txt
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/examples/internal/textfile"
)

const (
	maxLineBytes  = 16 << 20
	progressLines = 5_000_000
)

const usage = `usage: dedup [-n lines] [-p rate] [-file path] < input > output

Dedup prints each line the first time that it appears. It never prints a repeat,
but it drops a new line with chance -p. Blank lines are dropped too. Lines may
end in LF, CRLF or CR, and are printed with LF. The filter is saved to -file
when the input ends, so a run that fails or is interrupted remembers nothing.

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
	n := flags.Uint64("n", 10_000_000, "the most distinct `lines` to expect, over all runs")
	p := flags.Float64("p", 1e-9, "the error `rate`: the chance that a new line is taken for a repeat")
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
		seen, err = bloom.New(*n, *p)
	}
	if err != nil {
		return err
	}
	stats := seen.Stats()
	flags.Visit(func(given *flag.Flag) {
		if given.Name == "n" && *n != stats.Capacity || given.Name == "p" && *p != stats.TargetRate {
			err = fmt.Errorf("%s was made with -n %d -p %v; leave out -%s, or use another file", *path, stats.Capacity, stats.TargetRate, given.Name)
		}
	})
	if err != nil {
		return err
	}
	if err := copyNew(seen, stats, stdin, stdout, stderr); err != nil || *path == "" {
		return err
	}
	// Saving comes last, so that a line which was never printed is not remembered.
	return save(*path, seen)
}

// copyNew prints the lines that are new to seen, whose stats are given.
func copyNew(seen *bloom.Filter, stats bloom.Stats, stdin io.Reader, stdout, stderr io.Writer) error {
	out := bufio.NewWriterSize(stdout, 64<<10)
	lines := bufio.NewScanner(textfile.NewReader(bufio.NewReaderSize(flushFirst{stdin, out}, 64<<10)))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(splitLines())
	var read, kept uint64
	warnAt := stats.Capacity + 1 - min(stats.EstimatedKeys, stats.Capacity)
	for lines.Scan() {
		if read++; read%progressLines == 0 {
			fmt.Fprintf(stderr, "dedup: %d lines read, %d kept\n", read, kept)
		}
		if line := lines.Bytes(); len(bytes.TrimSpace(line)) > 0 && seen.Add(line) {
			_, _ = out.Write(line) // Flush reports any error
			_ = out.WriteByte('\n')
			if kept++; kept == warnAt {
				fmt.Fprintf(stderr, "dedup: line %d: the filter is past its %d lines, and will drop more and more new ones; start again with a larger -n\n", read, stats.Capacity)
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

// splitLines returns a function like [bufio.ScanLines], except that a lone CR
// also ends a line. A long line arrives in many small reads, so the function
// remembers how far it has searched. Starting again would take quadratic time.
func splitLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		end := len(data)
		if i := bytes.IndexAny(data[searched:], "\r\n"); i >= 0 {
			end = searched + i
		}
		searched = 0
		switch rest := data[end:]; {
		case bytes.HasPrefix(rest, []byte("\r\n")):
			return end + 2, data[:end], nil
		case len(rest) > 0 && string(rest) != "\r": // a CR that comes last may be half of a CRLF
			return end + 1, data[:end], nil
		case atEOF:
			return bufio.ScanLines(data, atEOF)
		}
		searched = end
		return 0, nil, nil
	}
}

// flushFirst sends the output on before it waits for input, so that dedup can
// follow a growing log.
type flushFirst struct {
	in  io.Reader
	out *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(p)
}
