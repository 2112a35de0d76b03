package shortener_test

import (
	"context"
	"errors"
	"iter"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

// A releasedStore is written against the first release. It has no List,
// and a column for each field that a Record had then. Never bring it up to date.
type releasedStore struct {
	mu   sync.Mutex
	rows map[string]releasedRow
}

type releasedRow struct {
	link            shortener.Link
	revision        uint64
	shared, revoked bool
	keepUntil       time.Time
}

func newReleasedStore() *releasedStore { return &releasedStore{rows: map[string]releasedRow{}} }

func (r releasedRow) record() shortener.Record {
	return shortener.Record{Link: r.link, Revision: r.revision, Shared: r.shared, Revoked: r.revoked, KeepUntil: r.keepUntil}
}

func (s *releasedStore) Get(ctx context.Context, code string) (shortener.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	row, ok := s.rows[code]
	if !ok && ctx.Err() == nil {
		return shortener.Record{}, shortener.ErrNotFound
	}
	return row.record(), ctx.Err()
}

func (s *releasedStore) Create(ctx context.Context, r shortener.Record) error {
	return s.put(ctx, r, shortener.ErrExists, func(_ releasedRow, held bool) bool { return !held })
}

func (s *releasedStore) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	return s.put(ctx, r, shortener.ErrConflict, func(old releasedRow, held bool) bool { return held && old.revision == rev })
}

func (s *releasedStore) put(ctx context.Context, r shortener.Record, refusal error, allowed func(releasedRow, bool) bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, held := s.rows[r.Code]; !allowed(old, held) {
		return refusal
	}
	s.rows[r.Code] = releasedRow{r.Link, r.Revision, r.Shared, r.Revoked, r.KeepUntil}
	return nil
}

func (s *releasedStore) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		s.mu.Lock()
		rows := maps.Clone(s.rows)
		s.mu.Unlock()
		for _, row := range rows {
			if err := ctx.Err(); !yield(row.record(), err) || err != nil {
				return
			}
		}
	}
}

func (s *releasedStore) Sweep(_ context.Context, now time.Time) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.rows)
	maps.DeleteFunc(s.rows, func(_ string, row releasedRow) bool { return !row.keepUntil.After(now) })
	return before - len(s.rows), nil
}

func mixedShards() []shortener.Shard {
	return []shortener.Shard{{Name: "old", Store: newReleasedStore()}, {Name: "new", Store: shortener.NewMemoryStore()}}
}

// releasedStores make stores that are no Listers.
var releasedStores = map[string]func(*testing.T) shortener.Store{
	"alone": func(*testing.T) shortener.Store { return newReleasedStore() },
	"as a shard": func(t *testing.T) shortener.Store {
		store, err := shortener.OpenSharded(t.Context(), mixedShards()...)
		require.NoError(t, err)
		return store
	},
}

func over(t *testing.T, store shortener.Store) *shortener.Shortener {
	t.Helper()
	s, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
	require.NoError(t, err)
	return s
}

func TestReleasedStorePassesTheChecks(t *testing.T) {
	for name, open := range releasedStores {
		t.Run(name, func(t *testing.T) {
			storetest.TestStore(t, func(t *testing.T) storetest.Engine[shortener.Store] {
				store := open(t)
				return storetest.Engine[shortener.Store]{Client: store, Reopen: func() shortener.Store { return store }}
			})
		})
	}
}

// fill makes 20 plain links, one with an owner and one with an edit.
func fill(t *testing.T, store shortener.Store) {
	t.Helper()
	s := over(t, store)
	for _, r := range append(make([]shortener.Request, 20), shortener.Request{Alias: "owned", Owner: "ann"}, shortener.Request{Alias: "edited"}) {
		r.URL = "https://example.com/"
		_, err := s.Shorten(t.Context(), r)
		require.NoError(t, err)
	}
	_, err := s.Update(t.Context(), "edited", shortener.Change{TTL: time.Hour})
	require.NoError(t, err)
}

func TestReleasedStoreIsGivenNoNewField(t *testing.T) {
	for _, open := range releasedStores {
		ctx, src, store := t.Context(), shortener.NewMemoryStore(), open(t)
		s := over(t, store)
		link, err := s.Shorten(ctx, shortener.Request{URL: "https://example.com/"})
		require.NoError(t, err)

		_, err = s.Shorten(ctx, shortener.Request{URL: "https://example.com/", Owner: "ann"})
		require.ErrorIs(t, err, errors.ErrUnsupported)
		_, err = s.Update(ctx, link.Code, shortener.Change{TTL: time.Hour})
		require.ErrorIs(t, err, errors.ErrUnsupported)
		_, _, err = s.List(ctx, "", "", 10)
		require.ErrorIs(t, err, errors.ErrUnsupported)

		require.NoError(t, s.Revoke(ctx, link.Code))
		r, err := s.Inspect(ctx, link.Code)
		require.NoError(t, err)
		require.Equal(t, link, r.Link)

		fill(t, src)
		n, err := shortener.Copy(ctx, store, src)
		require.ErrorIs(t, err, errors.ErrUnsupported)
		require.Equal(t, 20, n)
		for _, code := range []string{"owned", "edited"} {
			_, err = s.Inspect(ctx, code)
			require.ErrorIs(t, err, shortener.ErrNotFound)
		}
	}
}

func TestRebalanceDropsNoField(t *testing.T) {
	ctx, shards := t.Context(), mixedShards()
	store, err := shortener.OpenSharded(ctx, shards[1])
	require.NoError(t, err)
	fill(t, store)
	_, err = shortener.Rebalance(ctx, shards[:1], shards[1])
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.Empty(t, shards[0].Store.(*releasedStore).rows)
	_, err = shortener.OpenSharded(ctx, shards[1])
	require.NoError(t, err)
}
