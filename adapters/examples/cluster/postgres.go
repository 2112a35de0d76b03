package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sysalgo/sysalgo/adapters/pgstore"
)

// pingTimeout is short, since one request may meet every connection of the pool.
const pingTimeout = time.Second

func (e *engines) openPostgres(ctx context.Context, a address) (*pgstore.Store, error) {
	config, err := pgxpool.ParseConfig(a.url)
	if err != nil {
		return nil, err
	}
	// Left alone, the pool waits two minutes for a host that hangs.
	conn := config.ConnConfig
	if strings.Contains(a.hosts, ",") {
		limitSilence(&conn.ConnectTimeout)
		if conn.ValidateConnect == nil {
			conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite // a standby lags
		}
	}
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, engineTimeout)
	config.ShouldPing = closeIfSilent
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config) // it fills in the background
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, pool.Close)
	return pgstore.New(ctx, pool, "links", e.options...)
}

// closeIfSilent pings an idle connection in the pool's stead. If that fails, it
// closes it and has the pool find so. When the pool's own ping times out, the
// connection keeps its place for 15 seconds more.
func closeIfSilent(ctx context.Context, idle pgxpool.ShouldPingParams) bool {
	if idle.IdleDuration <= time.Second {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	conn := idle.Conn.PgConn()
	conn.Frontend().SendSync(new(pgproto3.Sync))
	for err := conn.Frontend().Flush(); err == nil; {
		var reply pgproto3.BackendMessage
		reply, err = conn.ReceiveMessage(ctx)
		if _, ok := reply.(*pgproto3.ReadyForQuery); ok {
			return false
		}
	}
	_ = conn.Close(ctx)
	return true
}
