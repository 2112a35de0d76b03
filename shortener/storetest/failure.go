package storetest

import (
	"context"
	"errors"
	"fmt"

	"github.com/sysalgo/sysalgo/shortener"
)

func checkContext(ctx context.Context, e storeEngine) error {
	s, r := e.Client, record("code", 1)
	if err := create(ctx, s, r); err != nil {
		return err
	}
	done, cancel := context.WithCancel(ctx)
	cancel()
	for _, c := range calls {
		if err := expect(c.name+" with a cancelled context", c.run(done, s), context.Canceled); err != nil {
			return err
		}
	}
	return nil
}

func checkReopen(ctx context.Context, e storeEngine) error {
	if e.Reopen == nil {
		return errSkip
	}
	records, swapped := extremes(), record("swapped", 2)
	if err := errors.Join(
		create(ctx, e.Client, records...),
		create(ctx, e.Client, record("swapped", 1)),
		expect("Swap", e.Client.Swap(ctx, 1, swapped), nil),
	); err != nil {
		return err
	}
	s, records := e.Reopen(), append(records, swapped)
	return errors.Join(holds(ctx, s, records...), lists(ctx, s, records, nil), pages(ctx, s, records, 100))
}

func checkOutage(ctx context.Context, e storeEngine) error {
	if e.Break == nil {
		return errSkip
	}
	if err := create(ctx, e.Client, record("code", 1)); err != nil {
		return err
	}
	e.Break()
	ctx, cancel := context.WithTimeout(ctx, outageTimeout)
	defer cancel()
	return errors.Join(together(len(calls), func(i int) error {
		err := calls[i].run(ctx, e.Client)
		if err == nil || errors.Is(err, shortener.ErrNotFound) || errors.Is(err, shortener.ErrExists) || errors.Is(err, shortener.ErrConflict) {
			return fmt.Errorf("%s in an outage returned error %q, want a failure that is no sentinel", calls[i].name, fmt.Sprint(err))
		}
		return nil
	})...)
}

// calls use each method of a store that holds revision 1 of "code".
var calls = []struct {
	name string
	run  func(context.Context, shortener.Store) error
}{
	{"Get", func(ctx context.Context, s shortener.Store) error {
		_, err := s.Get(ctx, "code")
		return err
	}},
	{"Create", func(ctx context.Context, s shortener.Store) error { return s.Create(ctx, record("other", 1)) }},
	{"Swap", func(ctx context.Context, s shortener.Store) error { return s.Swap(ctx, 1, record("code", 2)) }},
	{"All", func(ctx context.Context, s shortener.Store) error {
		for _, err := range s.All(ctx) {
			if err != nil {
				return err
			}
		}
		return nil
	}},
	{"List", func(ctx context.Context, s shortener.Store) error {
		_, err := s.List(ctx, "", shortener.Link{}, 1)
		return err
	}},
}
