package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
)

var errInterrupted = errors.New("interrupted")

// interruptible returns a reader of in that fails once ctx is done, even while it
// is waiting for input.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(errInterrupted) })
	go func() {
		_, err := io.Copy(w, in)
		w.CloseWithError(err)
	}()
	return r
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
