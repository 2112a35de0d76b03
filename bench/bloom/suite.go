// Package bloombench races package bloom against other filters, at an error rate
// of 1% unless the peer has a fixed one. Each filter has its own false positives,
// so an answer is held to that rate, and is not compared with ours.
package bloombench

import (
	"encoding/binary"
	"fmt"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

// Suite holds the races.
var Suite = measure.Suite{Name: "bloom", Groups: []measure.Group{
	{Name: "keys", Run: keyByKey},
	{Name: "batches", Run: batches},
	{Name: "shared", Run: shared},
	{Name: "sizes", Run: sizes},
	{Name: "growing", Run: growing},
	{Name: "deletable", Run: deletable},
}}

const rate = 0.01

// makeKeys returns n keys, side by side in memory, that are numbered from first.
func makeKeys(first, n int, appendKey func(text []byte, number int) []byte) [][]byte {
	text := make([]byte, 0, n*len(appendKey(nil, first)))
	return input.Make(n, func(i int) []byte {
		start := len(text)
		text = appendKey(text, first+i)
		return text[start:]
	})
}

// ids returns keys of 16 bytes, the size of a UUID.
func ids(first, n int) [][]byte {
	return makeKeys(first, n, func(text []byte, number int) []byte {
		return binary.BigEndian.AppendUint64(append(text, "request:"...), uint64(number))
	})
}

// urls returns pages that a crawler might meet: real URLs, each with a number of its own.
func urls(first, n int) [][]byte {
	sites := input.URLs()
	return makeKeys(first, n, func(text []byte, number int) []byte {
		return fmt.Appendf(text, "%s?p=%d", sites[number%len(sites)], number)
	})
}

// A filter is one library's filter. Only ours reports whether a key was new.
type filter struct {
	name     string
	clear    func()
	add      func(key []byte) bool
	contains func(key []byte) bool
}

// raceLookups fills both filters, and races lookups of those keys and of others.
func raceLookups(s *measure.Session, name string, ours, peer filter, present, absent [][]byte) {
	ours.fill(present)
	peer.fill(present)
	s.Race(name+"/present", ours.present(1, present).NoAlloc(), peer.present(1, present))
	s.Race(name+"/absent", ours.absent(absent).NoAlloc(), peer.absent(absent))
}

// A sized is a filled filter, and the bits that it takes.
type sized struct {
	name     string
	bits     int
	contains func(key []byte) bool
}

// weigh reports the sizes and error rates of filters that hold as many keys as are absent.
func weigh(s *measure.Session, kind, row string, absent [][]byte, ours bloom.Stats, contains func([]byte) bool, others ...sized) {
	n := float64(len(absent))
	percent := func(contains func([]byte) bool) float64 {
		return 100 * float64(measure.Count("", absent, contains).Answer()) / n
	}
	sizes, rates := measure.Others{}, measure.Others{}
	for _, other := range others {
		sizes[other.name], rates[other.name] = float64(other.bits)/n, percent(other.contains)
	}
	s.Figure(kind+"size"+row, "bits a key", float64(ours.Bits)/n, sizes)
	s.Figure(kind+"false-positives"+row, "%", percent(contains), rates)
}

// adding starts each run on an empty filter. Its answer counts the keys that are then present.
func (f filter) adding(goroutines int, keys [][]byte) measure.Entrant {
	return f.calling(goroutines, keys, f.add).Before(f.clear).Then(f.present(1, keys).Answer).WantAll()
}

func (f filter) present(goroutines int, keys [][]byte) measure.Entrant {
	return f.calling(goroutines, keys, f.contains).WantAll()
}

// absent allows five times the rate, since a peer that grows does not keep to it.
func (f filter) absent(keys [][]byte) measure.Entrant {
	return f.calling(1, keys, f.contains).Between(0, uint64(5*rate*float64(len(keys))))
}

func (f filter) calling(goroutines int, keys [][]byte, call func([]byte) bool) measure.Entrant {
	if goroutines == 1 {
		return measure.Count(f.name, keys, call)
	}
	return measure.Parallel(f.name, goroutines, keys, func(key []byte) uint64 { return measure.One(call(key)) })
}

// fill leaves f holding just these keys.
func (f filter) fill(keys [][]byte) {
	f.clear()
	for _, key := range keys {
		f.add(key)
	}
}
