package storetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// A ledger holds the ranges that have been leased.
type ledger []span

type span struct{ start, n uint64 }

func (l *ledger) lease(ctx context.Context, from shortener.Leaser, sizes ...uint64) error {
	for _, n := range sizes {
		start, err := from.Lease(ctx, n)
		if err != nil {
			return fmt.Errorf("in Lease(%d): %w", n, err)
		}
		*l = append(*l, span{start, n})
	}
	return nil
}

func (l *ledger) disjoint() error {
	slices.SortFunc(*l, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var last span
	for _, s := range *l {
		if s.start-last.start < last.n {
			return fmt.Errorf("the leases of %d from %d and of %d from %d overlap", last.n, last.start, s.n, s.start)
		}
		last = s
	}
	return nil
}

func checkLeaseRace(ctx context.Context, e leaserEngine) error {
	clients := [2]shortener.Leaser{e.Client, e.second()}
	ledgers := make([]ledger, 8)
	err := errors.Join(together(len(ledgers), func(i int) error {
		return ledgers[i].lease(ctx, clients[i%2], slices.Repeat([]uint64{1, 1_000_000, 7}, 4)...)
	})...)
	all := slices.Concat(ledgers...)
	return errors.Join(err, all.disjoint())
}

// checkLeaseLarge passes the ends of 32-bit integers and of exact floats.
func checkLeaseLarge(ctx context.Context, e leaserEngine) error {
	var l ledger
	return errors.Join(l.lease(ctx, e.Client, 1, 1<<32, 1, 1<<53, 1, 1, 1, 1), l.disjoint())
}

func checkLeaseRefusals(ctx context.Context, e leaserEngine) error {
	var l ledger
	if err := l.lease(ctx, e.Client, 10); err != nil {
		return err
	}
	if l[0].start != 0 {
		return fmt.Errorf("the first lease starts at %d, want 0", l[0].start)
	}
	for _, n := range []uint64{0, math.MaxInt64 - 9, 1 << 63, math.MaxUint64} {
		if start, err := e.Client.Lease(ctx, n); err == nil {
			return fmt.Errorf("in Lease(%d): got start %d, want an error", n, start)
		}
	}
	return errors.Join(l.lease(ctx, e.Client, 10), l.disjoint())
}

func checkLeaseContext(ctx context.Context, e leaserEngine) error {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	_, err := e.Client.Lease(ctx, 1)
	return expect("Lease with a cancelled context", err, context.Canceled)
}

func checkLeaseReopen(ctx context.Context, e leaserEngine) error {
	if e.Reopen == nil {
		return errSkip
	}
	var l ledger
	return errors.Join(l.lease(ctx, e.Client, 1000, 1), l.lease(ctx, e.Reopen(), 1, 1000), l.disjoint())
}

func checkLeaseOutage(ctx context.Context, e leaserEngine) error {
	if e.Break == nil {
		return errSkip
	}
	if err := new(ledger).lease(ctx, e.Client, 1); err != nil {
		return err
	}
	e.Break()
	ctx, cancel := context.WithTimeout(ctx, outageTimeout)
	defer cancel()
	if start, err := e.Client.Lease(ctx, 1); err == nil {
		return fmt.Errorf("in an outage, Lease returned start %d, want an error", start)
	}
	return nil
}
