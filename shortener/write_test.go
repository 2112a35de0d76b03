package shortener

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var errDown = errors.New("connection refused")

type fault int

const (
	none      fault = iota
	fail            // the call is not carried out
	loseReply       // it is carried out, and then fails
	repeat          // it is carried out twice, and the second reply comes back
)

// A faultyStore is a memory store behind a bad network.
type faultyStore struct {
	*MemoryStore
	onRead, onWrite func() fault
	replyDelay      time.Duration // of Get
	reads, writes   atomic.Int64
}

func always(f fault) func() fault { return func() fault { return f } }

func (s *faultyStore) Get(ctx context.Context, code string) (Record, error) {
	s.reads.Add(1)
	r, err := s.MemoryStore.Get(ctx, code)
	if s.replyDelay > 0 {
		select {
		case <-time.After(s.replyDelay):
		case <-ctx.Done():
			return Record{}, ctx.Err()
		}
	}
	if s.onRead != nil && s.onRead() != none {
		return Record{}, errDown
	}
	return r, err
}

func (s *faultyStore) All(ctx context.Context) iter.Seq2[Record, error] {
	if s.onRead != nil && s.onRead() != none {
		return func(yield func(Record, error) bool) { yield(Record{}, errDown) }
	}
	return s.MemoryStore.All(ctx)
}

func (s *faultyStore) Create(ctx context.Context, r Record) error {
	return s.write(func() error { return s.MemoryStore.Create(ctx, r) })
}

func (s *faultyStore) Swap(ctx context.Context, rev uint64, r Record) error {
	return s.write(func() error { return s.MemoryStore.Swap(ctx, rev, r) })
}

func (s *faultyStore) write(do func() error) error {
	s.writes.Add(1)
	if s.onWrite != nil {
		switch s.onWrite() {
		case fail:
			return errDown
		case loseReply:
			_ = do()
			return errDown
		case repeat:
			_ = do()
		}
	}
	return do()
}

// requireFailure requires an error that an HTTP server would report as 503.
func requireFailure(t *testing.T, err, cause error) {
	t.Helper()
	require.ErrorIs(t, err, cause)
	for _, definite := range []error{ErrNotFound, ErrExists, ErrConflict, ErrGone, ErrInvalid} {
		require.NotErrorIs(t, err, definite)
	}
}

func TestLostAndRepeatedWrites(t *testing.T) {
	for _, f := range []fault{loseReply, repeat} {
		for name, strategy := range strategies(NewMemoryStore()) {
			for _, alias := range []string{"", "mine"} {
				store := &faultyStore{MemoryStore: NewMemoryStore(), onWrite: always(f)}
				s := newShortener(t, store, Config{Strategy: strategy})
				link := shorten(t, s, Request{URL: page, Alias: alias})
				require.Len(t, store.records, 1, name)
				requireResolves(t, s, link)
				_, err := s.Shorten(t.Context(), Request{URL: page, Alias: link.Code})
				require.ErrorIs(t, err, ErrExists, "another's write is not mistaken for ours")
				require.NoError(t, s.Revoke(t.Context(), link.Code))
				require.ErrorIs(t, resolveErr(t, s, link.Code), ErrGone)
			}
		}
	}
}

func TestOutageIsNeverADefiniteAnswer(t *testing.T) {
	for _, f := range []fault{fail, loseReply, repeat} {
		store := &faultyStore{MemoryStore: NewMemoryStore(), onRead: always(fail), onWrite: always(f)}
		s := newShortener(t, store, Config{})
		_, err := s.Shorten(t.Context(), Request{URL: page})
		requireFailure(t, err, errDown)
		require.LessOrEqual(t, len(store.records), 1)
		requireFailure(t, resolveErr(t, s, "abc"), errDown)
		requireFailure(t, s.Revoke(t.Context(), "abc"), errDown)
	}
}

func TestUncontendedCallsTakeOneTrip(t *testing.T) {
	for name, strategy := range strategies(NewMemoryStore()) {
		store := &faultyStore{MemoryStore: NewMemoryStore()}
		s := newShortener(t, store, Config{Strategy: strategy})
		requireResolves(t, s, shorten(t, s, Request{URL: page}))
		require.Equal(t, [2]int64{1, 1}, [2]int64{store.writes.Load(), store.reads.Load()}, name)
	}
}

func TestNoAcknowledgedLinkIsLost(t *testing.T) {
	for name, strategy := range strategies(NewMemoryStore()) {
		rng := rand.New(rand.NewPCG(2, 2))
		store := &faultyStore{
			MemoryStore: NewMemoryStore(),
			onRead:      func() fault { return fault(rng.IntN(2)) },
			onWrite:     func() fault { return fault(rng.IntN(4)) },
		}
		s := newShortener(t, store, Config{Strategy: strategy})
		var made []Link
		for i := range 1000 {
			if link, err := s.Shorten(t.Context(), Request{URL: fmt.Sprint(page, i)}); err == nil {
				made = append(made, link)
			} else {
				requireFailure(t, err, errDown)
			}
		}
		require.Greater(t, len(made), 700, name)
		requireResolves(t, newShortener(t, store.MemoryStore, Config{}), made...)
		urls := map[string]bool{}
		for _, r := range store.records {
			urls[r.URL] = true
		}
		require.Len(t, urls, len(store.records), "%s made two links for one request", name)
	}
}

type stubbornStore struct{ *MemoryStore }

func (stubbornStore) Swap(context.Context, uint64, Record) error { return ErrConflict }

func TestStoreThatAlwaysConflicts(t *testing.T) {
	s := newShortener(t, stubbornStore{NewMemoryStore()}, Config{})
	require.ErrorContains(t, s.Revoke(t.Context(), shorten(t, s, Request{URL: page}).Code), "refuses a write")
}
