package storetest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// An Engine is one empty database, and the ways to reach it. C is
// [shortener.Store] or [shortener.Leaser]. Only Client is needed: a check that
// needs a nil function is skipped. The functions are called from the test's
// goroutine, so they may call t.Fatal.
type Engine[C any] struct {
	// Client is connected to the database.
	Client C
	// Connect returns another client of the same database. If it is nil,
	// Client stands in.
	Connect func() C
	// Reopen closes Client, or restarts the database, and returns a new client.
	Reopen func() C
	// Break puts the database out of Client's reach for the rest of the subtest.
	Break func()
}

func (e Engine[C]) second() C {
	if e.Connect == nil {
		return e.Client
	}
	return e.Connect()
}

// TestStore checks a store, and also its Sweep if it is a [shortener.Sweeper].
// It calls setUp once for each subtest.
func TestStore(t *testing.T, setUp func(t *testing.T) Engine[shortener.Store]) {
	t.Helper()
	run(t, storeChecks, setUp)
}

// TestLeaser checks a leaser. It calls setUp once for each subtest.
func TestLeaser(t *testing.T, setUp func(t *testing.T) Engine[shortener.Leaser]) {
	t.Helper()
	run(t, leaserChecks, setUp)
}

// A check returns what is wrong with an engine, or errSkip if it does not apply.
type check[C any] struct {
	name string
	run  func(context.Context, Engine[C]) error
}

const (
	checkTimeout  = 2 * time.Minute
	outageTimeout = 500 * time.Millisecond // for each call to a broken engine
)

func run[C any](t *testing.T, checks []check[C], setUp func(*testing.T) Engine[C]) {
	t.Helper()
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			e := setUp(t)
			ctx, cancel := context.WithTimeout(t.Context(), checkTimeout)
			defer cancel()
			switch err := c.run(ctx, e); {
			case errors.Is(err, errSkip):
				t.Skip(err)
			case err != nil:
				t.Fatal(err)
			}
		})
	}
}

var errSkip = errors.New("the engine lacks what this check needs")

// together calls f(0) to f(n-1) at the same moment, and returns their errors.
func together(n int, f func(i int) error) []error {
	errs := make([]error, n)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			<-start
			errs[i] = f(i)
		})
	}
	close(start)
	wg.Wait()
	return errs
}

// expect returns an error unless got matches want, which may be nil.
func expect(call string, got, want error) error {
	if !errors.Is(got, want) {
		return fmt.Errorf("%s returned error %q, want %q", call, fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}
