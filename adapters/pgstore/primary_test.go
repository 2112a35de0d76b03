package pgstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func TestOnlyThePrimaryAnswers(t *testing.T) {
	t.Parallel()
	ctx, group := t.Context(), engine.PostgresGroup(t)
	old, standby := group.Nodes[0], group.Nodes[1]
	url := ordinary(t, old)
	both := group.URL + "&user=app&target_session_attrs=read-write&connect_timeout=1&pool_max_conns=1"
	busy, idle := open(t, both, "links"), open(t, both, "links")
	require.NoError(t, busy.Create(ctx, record("before")))

	for _, level := range []string{"local", "remote_write"} {
		_, err := New(ctx, connect(t, url+"&synchronous_commit="+level), "links")
		require.ErrorIs(t, err, adapters.ErrNotDurable, level)
	}
	_, err := New(ctx, connect(t, standby.URL), "links", adapters.AcceptDataLoss)
	require.ErrorIs(t, err, errStandby)
	open(t, "postgres://app@"+old.Addr+","+old.Addr+"/postgres", "links") // one server, by two routes

	// The primary hangs through a failover, and wakes with idle's connection open.
	old.Freeze()
	group.FailOver()
	busy.primary.pool.Reset()
	require.Eventually(t, func() bool { return busy.Create(ctx, record("after")) == nil }, time.Minute, 10*time.Millisecond)
	old.Thaw()
	await(t, idle, "SELECT NOT EXISTS (SELECT FROM pg_stat_replication)")

	const twoPrimaries = "two hosts in the URL are primaries"
	_, err = idle.Get(ctx, "after")
	require.ErrorContains(t, err, twoPrimaries)
	_, err = New(ctx, connect(t, both), "links", adapters.AcceptDataLoss)
	require.ErrorContains(t, err, twoPrimaries)
	busy.primary.pool.Reset() // its next connection goes to the first host
	_, err = busy.Get(ctx, "after")
	require.ErrorContains(t, err, twoPrimaries)

	// An old primary that has been made read-only is no rival, and is not read.
	execute(t, old.URL, "ALTER SYSTEM SET default_transaction_read_only = on")
	old.Restart()
	_, err = New(ctx, connect(t, group.URL), "links")
	require.ErrorContains(t, err, twoPrimaries)
	open(t, both, "links")

	old.Kill()
	busy.primary.pool.Reset()
	idle.primary.pool.Reset()
	for _, s := range []*Store{busy, idle} {
		_, err = s.Get(ctx, "after")
		require.NoError(t, err)
	}
}
