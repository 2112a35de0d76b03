package storetest

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// An Engine is one empty database, and the ways to reach it. C is
// [shortener.Store] or [shortener.Leaser]. Only Client is required: if a function
// is nil, the checks that need it are skipped. The functions are called from the
// test's goroutine, so they may call t.Fatal.
type Engine[C any] struct {
	// Client is connected to the database.
	Client C
	// Connect returns another client of the same database. If it is nil,
	// Client is used instead.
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

// A check tests one part of the contract.
type check[C any] struct {
	name string
	run  func(tester, Engine[C])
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
			c.run(tester{t, ctx}, e)
		})
	}
}

// A tester is a running check. Its methods stop the check at the first mistake,
// so only the test's own goroutine may call them.
type tester struct {
	testing.TB
	ctx context.Context
}

// expect requires that a call's error matches want, which may be nil.
func (t tester) expect(call string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s returned the error %v, want %v", call, got, want)
	}
}

// needs skips the check if the engine lacks something.
func (t tester) needs(what string, has bool) {
	if !has {
		t.Skip("this check needs", what)
	}
}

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
