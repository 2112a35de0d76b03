package pgstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
	"github.com/sysalgo/sysalgo/adapters/internal/wiretest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

func connect(t testing.TB, url string) *pgxpool.Pool {
	pool, err := pgxpool.New(context.Background(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func open(t testing.TB, url, table string) *Store {
	s, err := New(t.Context(), connect(t, url), table)
	require.NoError(t, err)
	return s
}

func record(code string) shortener.Record {
	now := time.UnixMilli(time.Now().UnixMilli()).UTC()
	return shortener.Record{
		Link:      shortener.Link{Code: code, URL: "https://example.com/", Created: now, Expires: now.Add(time.Hour)},
		Revision:  1<<63 + 7,
		KeepUntil: now.Add(2 * time.Hour),
	}
}

// column returns the one column of a query's rows.
func column(t *testing.T, pool *pgxpool.Pool, sql string, args ...any) []string {
	rows, _ := pool.Query(t.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return values
}

// roundTrip creates, swaps, reads and leases.
func roundTrip(t *testing.T, s *Store) {
	t.Helper()
	ctx, r := t.Context(), record("aB3")
	require.NoError(t, s.Create(ctx, r))
	r.URL = `https://example.com/'; DROP TABLE links; --\`
	r.Owner, r.Edited, r.Origin = "\\x00'\x00", r.Created, 1<<63
	require.NoError(t, s.Swap(ctx, r.Revision, r))
	got, err := s.Get(ctx, r.Code)
	require.NoError(t, err)
	require.Equal(t, r, got)
	start, err := s.Lease(ctx, 5)
	require.NoError(t, err)
	require.Zero(t, start)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := engine.Postgres(t, "-c", "timezone=Asia/Kathmandu")
	t.Run("Store", func(t *testing.T) {
		storetest.TestStore(t, linktest.SetUp(server.Alone(), func(t *testing.T) shortener.Store { return open(t, server.URL, t.Name()) }))
	})
	t.Run("Leaser", func(t *testing.T) {
		storetest.TestLeaser(t, linktest.SetUp(server.Alone(), func(t *testing.T) shortener.Leaser { return open(t, server.URL, t.Name()) }))
	})
}

func TestOnTheWire(t *testing.T) {
	t.Parallel()
	var wire wiretest.Wire
	_, url := newSchema(t)
	config, err := pgxpool.ParseConfig(url + "&pool_max_conns=1")
	require.NoError(t, err)
	config.ConnConfig.DialFunc = wire.DialContext
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(t, err)
	defer pool.Close()
	store := func(t *testing.T) *Store {
		s, err := New(t.Context(), pool, t.Name())
		require.NoError(t, err)
		return s
	}
	t.Run("one trip", func(t *testing.T) { linktest.TestOneTrip(t, &wire, store(t)) })
	t.Run("a lost reply", func(t *testing.T) { linktest.TestLostReply(t, &wire, store(t)) })
}

func TestSchema(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	schema, url := newSchema(t)
	pool := connect(t, url+"&pool_max_conns=8")

	t.Run("servers make it at once", func(t *testing.T) {
		for round := range 10 {
			table := fmt.Sprint("race", round)
			var wg sync.WaitGroup
			errs := make([]error, 8)
			for i := range errs {
				wg.Go(func() { _, errs[i] = New(ctx, pool, table) })
			}
			wg.Wait()
			require.NoError(t, errors.Join(errs...))
			require.Equal(t, []string{"(code)", "(keep_until)", ownerKey},
				column(t, pool, `SELECT substring(indexdef FROM '\(.*') FROM pg_indexes WHERE schemaname = current_schema AND tablename = $1 ORDER BY 1`, table))
		}
	})
	t.Run("columns", func(t *testing.T) {
		open(t, url, "golden")
		require.Equal(t, []string{
			"revision int8", "created timestamptz", "expires timestamptz", "keep_until timestamptz",
			"shared bool", "revoked bool", "code text C", "url text",
			"link_edited timestamptz", "link_origin int8", "link_owner bytea", "one bool", "next int8",
		}, column(t, pool, `SELECT concat_ws(' ', column_name, udt_name, collation_name) FROM information_schema.columns
			WHERE table_schema = current_schema AND table_name IN ('golden', 'golden_counter') ORDER BY table_name, ordinal_position`))
	})
	t.Run("a name stays text", func(t *testing.T) {
		for _, table := range []string{`a"; DROP TABLE b; --`, "{counter} $1", `it's \' {links name}`, "Links", "a.b", strings.Repeat("x", 55)} {
			roundTrip(t, open(t, url, table))
			require.Len(t, column(t, pool, "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema AND tablename IN ($1, $2)", table, table+"_counter"), 2)
		}
	})
	t.Run("bad names", func(t *testing.T) {
		for _, table := range []string{"", "a\x00b", strings.Repeat("x", 56)} {
			_, err := New(ctx, pool, table)
			require.ErrorContains(t, err, fmt.Sprintf("%q is not 1 to 55 bytes", table))
		}
	})
	t.Run("no pool", func(t *testing.T) {
		_, err := New(ctx, nil, "links")
		require.EqualError(t, err, "pgstore: the pool is nil")
	})
	t.Run("another program's table", func(t *testing.T) {
		column(t, pool, "CREATE TABLE theirs (code text)")
		_, err := New(ctx, pool, "theirs")
		require.ErrorContains(t, err, `column "url" does not exist`)
	})
	t.Run("a role that may not create", func(t *testing.T) {
		open(t, url, "granted")
		roundTrip(t, open(t, restrict(t, schema, url), "granted"))
	})
	t.Run("no prepared statements", func(t *testing.T) {
		for _, mode := range []string{"exec", "simple_protocol"} {
			roundTrip(t, open(t, url+"&default_query_exec_mode="+mode, mode))
		}
	})
}

func TestAllHoldsNoConnection(t *testing.T) {
	t.Parallel()
	_, url := newSchema(t)
	s := open(t, url+"&pool_max_conns=1", "links")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, code := range []string{"a", "B", "_", "-"} {
		require.NoError(t, s.Create(ctx, record(code)))
	}
	var codes []string
	for r, err := range s.All(ctx) {
		require.NoError(t, err)
		require.NoError(t, s.Swap(ctx, r.Revision, r))
		codes = append(codes, r.Code)
	}
	require.Equal(t, []string{"-", "B", "_", "a"}, codes)
}
