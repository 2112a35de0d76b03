package measure

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Ours is the name of this library in a race.
const Ours = "sysalgo"

// An Entrant is one way to do a race's work. A run does some operations, in at
// most about half a second, and has an answer: a number that depends on their
// results. That answer must equal ours, unless [Entrant.Want] or
// [Entrant.Between] says what it must be.
//
// A peer that does a little less than we do says so after its name, as in
// "roaring (no checksum)".
type Entrant struct {
	name   string
	ops    int
	before func()
	run    func() uint64 // timed
	answer func() uint64 // does the same work, and returns its answer

	bounded     bool
	least, most uint64

	noAlloc, forScale bool
}

// Loop returns an entrant whose run does ops operations and returns their answer.
func Loop(name string, ops int, run func() uint64) Entrant {
	return Entrant{name: name, ops: ops, before: func() {}, run: run, answer: run}
}

// Each returns an entrant that calls op for each item. The answer is the sum of
// the results. A call costs about 2 ns, so an operation of under 30 ns needs [Loop].
func Each[T any](name string, items []T, op func(T) uint64) Entrant {
	return Loop(name, len(items), func() (sum uint64) {
		for _, item := range items {
			sum += op(item)
		}
		return sum
	})
}

// Count is like [Each], and its answer is the number of true results.
func Count[T any](name string, items []T, op func(T) bool) Entrant {
	return Loop(name, len(items), func() (n uint64) {
		for _, item := range items {
			n += One(op(item))
		}
		return n
	})
}

// Parallel is like [Each], but divides the items between goroutines. The time of
// an operation is the wall time over all the items.
func Parallel[T any](name string, goroutines int, items []T, op func(T) uint64) Entrant {
	if goroutines == 1 {
		return Each(name, items, op)
	}
	return Loop(name, len(items), func() uint64 {
		var total atomic.Uint64
		var wg sync.WaitGroup
		for g := range goroutines {
			wg.Go(func() {
				var sum uint64
				for _, item := range items[len(items)*g/goroutines : len(items)*(g+1)/goroutines] {
					sum += op(item)
				}
				total.Add(sum)
			})
		}
		wg.Wait()
		return total.Load()
	})
}

// Build returns an entrant that makes something in ops operations. Its answer is
// what read finds in the result, and read is not timed.
func Build[T any](name string, ops int, build func() T, read func(T) uint64) Entrant {
	e := Loop(name, ops, func() uint64 {
		runtime.KeepAlive(build())
		return 0
	})
	e.answer = func() uint64 { return read(build()) }
	return e
}

// Named returns e under another name.
func (e Entrant) Named(name string) Entrant {
	e.name = name
	return e
}

// Before returns e with a function that is called before each run, and is not timed.
func (e Entrant) Before(prepare func()) Entrant {
	e.before = prepare
	return e
}

// Then returns e with its answer taken from read, which is called after a run and
// is not timed. It is for work that changes something.
func (e Entrant) Then(read func() uint64) Entrant {
	e.answer = func() uint64 {
		e.run()
		return read()
	}
	return e
}

// Want returns e with the answer that it must give, whatever the others give.
func (e Entrant) Want(answer uint64) Entrant { return e.Between(answer, answer) }

// WantAll returns e with the answer that it must give: one for each operation.
func (e Entrant) WantAll() Entrant { return e.Want(uint64(e.ops)) }

// Between is like [Entrant.Want], for an answer that is partly a matter of chance.
// Both ends are included.
func (e Entrant) Between(least, most uint64) Entrant {
	e.bounded, e.least, e.most = true, least, most
	return e
}

// NoAlloc returns e with the demand that its operations allocate nothing.
func (e Entrant) NoAlloc() Entrant {
	e.noAlloc = true
	return e
}

// ForScale marks an entrant that is not a peer, because a program could not use
// it in our place: a hash map beside an ordered map, say. It is shown beside the
// fastest peer, and does not count toward the chart.
func (e Entrant) ForScale() Entrant {
	e.forScale = true
	return e
}

// Answer runs e once and returns its answer.
func (e Entrant) Answer() uint64 {
	e.before()
	return e.answer()
}
