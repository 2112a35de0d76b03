package pgstore

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

// waiting ends a query about the backends that wait for a standby.
const waiting = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'"

// interrupting runs f, and meanwhile calls a function such as pg_cancel_backend
// on each backend that waits for a standby.
func interrupting(admin *pgxpool.Pool, function string, f func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()
	wg.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			_, _ = admin.Exec(context.Background(), "SELECT "+function+"(pid)"+waiting) // if it fails, f hangs
		}
	})
	f()
}

// While the standby is away, a commit whose wait is cut short is there to read
// on the primary. None may be acknowledged, since a promotion loses them all.
func TestStandbyAway(t *testing.T) {
	t.Parallel()
	ctx, group := t.Context(), engine.PostgresGroup(t)
	primary, standby := group.Nodes[0], group.Nodes[1]
	admin, s := connect(t, primary.URL), open(t, primary.URL, "links")
	links, err := shortener.New(s, shortener.Config{BaseURL: "https://sho.example"})
	require.NoError(t, err)
	kept, err := links.Shorten(ctx, shortener.Request{URL: "https://example.com/"})
	require.NoError(t, err)
	standby.Kill()

	t.Run("a cancelled wait is an error", func(t *testing.T) {
		for code, option := range map[string]string{"a": "", "b": "&client_min_messages=error", "c": "&default_query_exec_mode=exec"} {
			s, r := open(t, primary.URL+option, "links"), record(code)
			interrupting(admin, "pg_cancel_backend", func() {
				require.ErrorContains(t, s.Create(ctx, r), "no standby has confirmed", option)
				require.ErrorContains(t, s.Swap(ctx, r.Revision, r), "no standby has confirmed", option)
				_, err := s.Lease(ctx, 1)
				require.ErrorContains(t, err, "no standby has confirmed", option)
			})
			got, err := s.Get(ctx, code)
			require.NoError(t, err)
			require.Equal(t, r, got)
		}
	})
	t.Run("a caller that gives up leaves no backend waiting", func(t *testing.T) {
		waiters := func(want int) func() bool {
			return func() bool {
				var n int
				return admin.QueryRow(ctx, "SELECT count(*)"+waiting).Scan(&n) == nil && n == want
			}
		}
		brief, cancel := context.WithCancel(ctx)
		defer cancel()
		done := make(chan error, 1)
		go func() { done <- s.Create(brief, record("d")) }()
		require.Eventually(t, waiters(1), time.Minute, 10*time.Millisecond)
		cancel()
		require.ErrorIs(t, <-done, context.Canceled)
		require.Eventually(t, waiters(0), time.Minute, 10*time.Millisecond)
	})
	for _, function := range []string{"pg_cancel_backend", "pg_terminate_backend"} {
		t.Run("the shortener under "+function, func(t *testing.T) {
			interrupting(admin, function, func() {
				_, err := links.Shorten(ctx, shortener.Request{URL: "https://example.com/"})
				require.Error(t, err, "a create")
				require.Error(t, links.Revoke(ctx, kept.Code), "the first revocation")
				require.Error(t, links.Revoke(ctx, kept.Code), "the second revocation")
			})
		})
	}

	standby.Restart()
	require.NoError(t, links.Revoke(ctx, kept.Code))
	either := open(t, group.URL, "links") // the URL does not ask for a primary
	primary.Kill()
	either.primary.pool.Reset()
	_, err = either.Get(ctx, kept.Code)
	require.ErrorIs(t, err, errStandby)
	group.FailOver()
	got, err := either.Get(ctx, kept.Code)
	require.NoError(t, err)
	require.True(t, got.Revoked)
}

// A tracer notes the statements that have ended.
type tracer struct{ ended []string }

func (*tracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (t *tracer) TraceQueryEnd(_ context.Context, _ *pgx.Conn, end pgx.TraceQueryEndData) {
	t.ended = append(t.ended, end.CommandTag.String())
}

func TestWritesAreTraced(t *testing.T) {
	t.Parallel()
	_, url := newSchema(t)
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	var trace tracer
	config.ConnConfig.Tracer = &trace
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(t, err)
	defer pool.Close()
	s, err := New(t.Context(), pool, "links")
	require.NoError(t, err)
	trace.ended = nil
	roundTrip(t, s)
	require.Equal(t, slices.Repeat([]string{"SELECT 1"}, 4), trace.ended)
}
