package storetest

import (
	"context"
	"errors"

	"github.com/sysalgo/sysalgo/shortener"
)

func checkContext(t tester, e storeEngine) {
	t.create(e.Client, record("code", 1))
	done, cancel := context.WithCancel(t.ctx)
	cancel()
	for _, c := range calls {
		t.expect(c.name+" with a cancelled context", c.run(done, e.Client), context.Canceled)
	}
}

func checkReopen(t tester, e storeEngine) {
	t.needs("Engine.Reopen", e.Reopen != nil)
	records, swapped := extremes(), record("swapped", 2)
	t.create(e.Client, records...)
	t.create(e.Client, record("swapped", 1))
	t.swap(e.Client, 1, swapped, nil)
	s, records := e.Reopen(), append(records, swapped)
	t.holds(s, records...)
	t.yields(s, records, nil)
	t.lists(s, records, 100)
}

func checkOutage(t tester, e storeEngine) {
	t.needs("Engine.Break", e.Break != nil)
	t.create(e.Client, record("code", 1))
	e.Break()
	ctx, cancel := context.WithTimeout(t.ctx, outageTimeout)
	defer cancel()
	for i, err := range together(len(calls), func(i int) error { return calls[i].run(ctx, e.Client) }) {
		if err == nil || errors.Is(err, shortener.ErrNotFound) || errors.Is(err, shortener.ErrExists) || errors.Is(err, shortener.ErrConflict) {
			t.Fatalf("%s in an outage returned the error %v, want one that is not a definite answer", calls[i].name, err)
		}
	}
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
