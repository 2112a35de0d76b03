package main

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func TestCloseIfSilent(t *testing.T) {
	t.Parallel()
	server := engine.Postgres(t)
	idle := func() pgxpool.ShouldPingParams {
		conn, err := pgx.Connect(t.Context(), server.URL)
		require.NoError(t, err)
		return pgxpool.ShouldPingParams{Conn: conn, IdleDuration: time.Minute}
	}
	p := idle()
	for try := 1; closeIfSilent(t.Context(), p); try++ { // a busy machine may be as silent
		require.Less(t, try, 30, "healthy connections are closed")
		p = idle()
	}
	require.NoError(t, p.Conn.Ping(t.Context()))

	server.Freeze()
	require.True(t, closeIfSilent(t.Context(), p))
	select {
	case <-p.Conn.PgConn().CleanupDone():
	default:
		t.Error("the connection still holds its place")
	}
}
