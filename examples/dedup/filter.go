package main

import (
	"bufio"
	"io"
	"math"
	"time"

	"github.com/sysalgo/sysalgo/bloom"
)

// A filter is a Growing, a Window, or a plain Filter of fixed size.
type filter interface {
	Add(key []byte) (isNew bool)
	Stats() bloom.Stats
	io.WriterTo
}

// settings are what a filter is made with.
type settings struct {
	n      uint64
	p      float64
	window time.Duration
}

func (s settings) newFilter() (filter, error) {
	switch {
	case s.window != 0:
		return bloom.NewWindow(s.n, s.p, s.window)
	case s.p < 1e-20: // too low to share among layers
		return bloom.New(s.n, s.p)
	}
	return bloom.NewGrowing(s.n, s.p)
}

func settingsOf(f filter) settings {
	stats := f.Stats()
	s := settings{n: stats.Capacity, p: stats.TargetRate}
	if w, ok := f.(*bloom.Window); ok {
		s.window = w.Span()
	}
	return s
}

// readFilter tells the kinds apart by the magic that docs/formats.md gives each.
func readFilter(r io.Reader) (filter, error) {
	in := bufio.NewReader(r)
	magic, _ := in.Peek(4) // the read below reports any error
	switch string(magic) {
	case "SABG":
		return bloom.ReadGrowing(in, math.MaxInt64)
	case "SABW":
		return bloom.ReadWindow(in, math.MaxInt64)
	}
	return bloom.Read(in, math.MaxInt64)
}
