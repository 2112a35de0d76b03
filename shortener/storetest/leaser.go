package storetest

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/shortener"
)

type leaserEngine = Engine[shortener.Leaser]

var leaserChecks = []check[shortener.Leaser]{
	{"Race", checkLeaseRace},
	{"Large", checkLeaseLarge},
	{"Refusals", checkLeaseRefusals},
	{"Context", checkLeaseContext},
	{"Reopen", checkLeaseReopen},
	{"Outage", checkLeaseOutage},
}

// A span is the n numbers from start.
type span struct{ start, n uint64 }

// lease requires that a range of each size is leased.
func (t tester) lease(l shortener.Leaser, sizes ...uint64) (spans []span) {
	t.Helper()
	for _, n := range sizes {
		start, err := l.Lease(t.ctx, n)
		t.expect("Lease", err, nil)
		spans = append(spans, span{start, n})
	}
	return spans
}

// disjoint requires that no two of the ranges overlap.
func (t tester) disjoint(leases ...[]span) {
	t.Helper()
	spans := slices.Concat(leases...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var last span
	for _, s := range spans {
		if s.start-last.start < last.n {
			t.Fatalf("the leases of %d from %d and of %d from %d overlap", last.n, last.start, s.n, s.start)
		}
		last = s
	}
}

func checkLeaseRace(t tester, e leaserEngine) {
	clients, sizes := [2]shortener.Leaser{e.Client, e.second()}, []uint64{1, 1_000_000, 7}
	var all []span
	for round := range 12 {
		spans := make([]span, racers)
		errs := together(racers, func(i int) (err error) {
			spans[i].n = sizes[(round+i)%len(sizes)]
			spans[i].start, err = clients[i%2].Lease(t.ctx, spans[i].n)
			return err
		})
		t.expect("Lease", errors.Join(errs...), nil)
		all = append(all, spans...)
	}
	t.disjoint(all)
}

// checkLeaseLarge goes past the largest 32-bit integer and the largest exact float.
func checkLeaseLarge(t tester, e leaserEngine) {
	t.disjoint(t.lease(e.Client, 1, 1<<32, 1, 1<<53, 1, 1, 1, 1))
}

func checkLeaseRefusals(t tester, e leaserEngine) {
	before := t.lease(e.Client, 10)
	if before[0].start != 0 {
		t.Fatalf("the first lease starts at %d, want 0", before[0].start)
	}
	for _, n := range []uint64{0, math.MaxInt64 - 9, 1 << 63, math.MaxUint64} {
		if start, err := e.Client.Lease(t.ctx, n); err == nil {
			t.Fatalf("Lease(%d) returned the start %d, want an error", n, start)
		}
	}
	t.disjoint(before, t.lease(e.Client, 10))
}

func checkLeaseContext(t tester, e leaserEngine) {
	ctx, cancel := context.WithCancel(t.ctx)
	cancel()
	_, err := e.Client.Lease(ctx, 1)
	t.expect("Lease with a cancelled context", err, context.Canceled)
}

func checkLeaseReopen(t tester, e leaserEngine) {
	t.needs("Engine.Reopen", e.Reopen != nil)
	before := t.lease(e.Client, 1000, 1)
	t.disjoint(before, t.lease(e.Reopen(), 1, 1000))
}

func checkLeaseOutage(t tester, e leaserEngine) {
	t.needs("Engine.Break", e.Break != nil)
	t.lease(e.Client, 1)
	e.Break()
	ctx, cancel := context.WithTimeout(t.ctx, outageTimeout)
	defer cancel()
	if start, err := e.Client.Lease(ctx, 1); err == nil {
		t.Fatalf("Lease in an outage returned the start %d, want an error", start)
	}
}
