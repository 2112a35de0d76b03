package shortener

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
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
	confirms        bool          // a swap that changes nothing has no fault
	replyDelay      time.Duration // of Get
	reads, writes   atomic.Int64
}

func always(f fault) func() fault { return func() fault { return f } }

// firstTry makes a store whose writes have the fault, unless they only confirm
// what it holds.
func firstTry(f fault) *faultyStore {
	return &faultyStore{MemoryStore: NewMemoryStore(), onWrite: always(f), confirms: true}
}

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
	if held, _ := s.MemoryStore.Get(ctx, r.Code); s.confirms && held == r {
		return s.MemoryStore.Swap(ctx, rev, r)
	}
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
				store := firstTry(f)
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
		require.Greater(t, len(made), 600, name)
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
	require.ErrorContains(t, s.Revoke(t.Context(), shorten(t, s, Request{URL: page}).Code), "keeps refusing a write")
}

// A primary whose standby is away applies each write, and confirms none.
func TestReadingBackProvesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, store, src := t.Context(), &faultyStore{MemoryStore: NewMemoryStore()}, NewMemoryStore()
		s := newShortener(t, store, Config{Strategy: MD5Codes()})
		old, edited := shorten(t, s, Request{URL: page, Alias: "old"}), shorten(t, s, Request{URL: page, Alias: "edited"})
		shorten(t, newShortener(t, src, Config{}), Request{URL: page})
		for name, call := range map[string]func() error{
			"Shorten": func() error { _, err := s.Shorten(ctx, Request{URL: page}); return err },
			"Update":  func() error { _, err := s.Update(ctx, edited.Code, Change{}); return err },
			"Revoke":  func() error { return s.Revoke(ctx, old.Code) },
			"Copy":    func() error { _, err := Copy(ctx, store, src); return err },
		} {
			store.onWrite = always(loseReply)
			for range 2 { // the second call finds the work of the first
				requireFailure(t, call(), errDown)
			}
			applied, writes := maps.Clone(store.records), store.writes.Load()
			store.onWrite = nil
			require.NoError(t, call(), name)
			require.Greater(t, store.writes.Load(), writes, name)
			require.Equal(t, applied, store.records, name)
		}
	})
}

// A countingStore goes by the rows that a swap changed, as a MySQL driver does.
type countingStore struct{ *faultyStore }

func (s countingStore) Swap(ctx context.Context, rev uint64, r Record) error {
	if held, _ := s.Get(ctx, r.Code); held == r {
		return ErrConflict
	}
	return s.faultyStore.Swap(ctx, rev, r)
}

func TestStoreThatRefusesASwapForTheSame(t *testing.T) {
	store := countingStore{&faultyStore{MemoryStore: NewMemoryStore()}}
	store.onWrite = func() fault {
		if store.writes.Load() == 1 {
			return loseReply
		}
		return none
	}
	s := newShortener(t, store, Config{})
	link := shorten(t, s, Request{URL: page, Alias: "mine"})
	for range 2 {
		require.NoError(t, s.Revoke(t.Context(), link.Code))
	}
}

func TestFailoverBetweenReadingBackAndConfirming(t *testing.T) {
	store := &faultyStore{MemoryStore: NewMemoryStore()}
	store.onWrite = func() fault {
		switch store.writes.Load() {
		case 1:
			return loseReply
		case 2:
			store.MemoryStore = NewMemoryStore() // the standby, which never had the link
		}
		return none
	}
	s := newShortener(t, store, Config{})
	requireResolves(t, s, shorten(t, s, Request{URL: page, Alias: "mine"}))
}
