package pgstore

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

// ordinary makes a role with no privilege but to make tables, as on a managed
// engine, and returns its URL.
func ordinary(t *testing.T, server *engine.Server) string {
	execute(t, server.URL, "SET synchronous_commit = local; CREATE ROLE app LOGIN; GRANT ALL ON SCHEMA public TO app")
	return server.URL + "&user=app"
}

// await waits until a query gives true.
func await(t *testing.T, s *Store, sql string) {
	t.Helper()
	require.Eventually(t, func() bool {
		var done bool
		return s.primary.pool.QueryRow(t.Context(), sql).Scan(&done) == nil && done
	}, time.Minute, 10*time.Millisecond, sql)
}

// requireRefused checks that s, which holds the link "kept", reads but does not write.
func requireRefused(t *testing.T, s *Store, advice string) {
	t.Helper()
	ctx := t.Context()
	kept, err := s.Get(ctx, "kept")
	require.NoError(t, err)
	revoked := kept
	revoked.Revoked = true
	_, leased := s.Lease(ctx, 1)
	for _, err := range []error{s.Create(ctx, record("new")), s.Swap(ctx, kept.Revision, revoked), leased} {
		require.ErrorIs(t, err, adapters.ErrNotDurable)
		require.ErrorContains(t, err, advice)
	}
	require.Equal(t, []string{"kept false"}, column(t, s.primary.pool,
		"SELECT code || ' ' || revoked FROM links UNION ALL SELECT next::text FROM links_counter"))
}

// requireNewRefused checks that New makes no table, unless the loss is accepted.
func requireNewRefused(t *testing.T, url, advice string) {
	t.Helper()
	ctx, pool := t.Context(), connect(t, url)
	_, err := New(ctx, pool, "other")
	require.ErrorIs(t, err, adapters.ErrNotDurable)
	require.ErrorContains(t, err, advice)
	require.Empty(t, column(t, pool, "SELECT tablename::text FROM pg_tables WHERE tablename = 'other'"))
	s, err := New(ctx, pool, "other", adapters.AcceptDataLoss)
	require.NoError(t, err)
	roundTrip(t, s)
	execute(t, url, "DROP TABLE other, other_counter")
}

func TestSettingsThatLoseCommits(t *testing.T) {
	t.Parallel()
	server := engine.Postgres(t)
	url := ordinary(t, server)
	s := open(t, url+"&pool_max_conns=1", "links")
	require.NoError(t, s.Create(t.Context(), record("kept")))

	for _, setting := range []string{"fsync", "full_page_writes", "synchronous_commit"} {
		reload := func(value string) {
			execute(t, server.URL, "ALTER SYSTEM SET "+setting+" = "+value)
			execute(t, server.URL, "SELECT pg_reload_conf()")
			await(t, s, "SELECT current_setting('"+setting+"') = '"+value+"'")
		}
		reload("off")
		requireRefused(t, s, "set "+setting+" = on")
		requireNewRefused(t, url, "set "+setting+" = on")
		reload("on")
	}
	for _, table := range []string{"links", "links_counter"} {
		execute(t, url, "ALTER TABLE "+table+" SET UNLOGGED")
		requireRefused(t, s, "SET LOGGED")
		_, err := New(t.Context(), s.primary.pool, "links")
		require.ErrorIs(t, err, adapters.ErrNotDurable)
		execute(t, url, "ALTER TABLE "+table+" SET LOGGED")
	}

	// A standby that is away has left its slot.
	execute(t, server.URL, "SELECT pg_create_physical_replication_slot('away', true)")
	requireRefused(t, s, "the slot away is asynchronous")
	requireNewRefused(t, url, "synchronous_standby_names")
	execute(t, server.URL, "SELECT pg_drop_replication_slot('away')")

	// Neither a backup nor logical replication is a standby.
	for _, option := range []string{"&replication=true&application_name=pg_basebackup", "&replication=database"} {
		sender, err := pgconn.Connect(t.Context(), server.URL+option)
		require.NoError(t, err)
		t.Cleanup(func() { _ = sender.Close(t.Context()) })
	}
	await(t, s, "SELECT count(*) = 2 FROM pg_stat_replication")
	roundTrip(t, s)
	roundTrip(t, open(t, url+"&synchronous_commit=local", "alone"))
}

func TestAsynchronousStandby(t *testing.T) {
	t.Parallel()
	group := engine.PostgresGroup(t, "-c", "synchronous_standby_names=")
	url, standby := ordinary(t, group.Nodes[0]), group.Nodes[1]
	requireNewRefused(t, url, "name it in synchronous_standby_names")

	const alone = "SELECT NOT EXISTS (SELECT FROM pg_stat_replication)"
	standby.Kill()
	var s *Store
	require.Eventually(t, func() bool {
		var err error
		s, err = New(t.Context(), connect(t, url), "links")
		return !errors.Is(err, adapters.ErrNotDurable)
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, s.Create(t.Context(), record("kept")))

	standby.Restart() // it attaches later
	requireRefused(t, s, "name it in synchronous_standby_names")
	standby.Kill() // and drops away, with no slot
	await(t, s, alone)
	requireRefused(t, s, "name it in synchronous_standby_names")
	_, err := s.Get(t.Context(), "new")
	require.ErrorIs(t, err, shortener.ErrNotFound)
}
