package pgstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"
)

const (
	// recheckAfter is how long a connection's check holds if the URL has several
	// hosts. A primary that hung through a failover wakes with its connections open.
	recheckAfter = time.Second
	// hostTimeout is how long another host has to say that it is a primary too.
	hostTimeout    = 2 * time.Second
	cleanUpTimeout = 15 * time.Second

	checkKey = "sysalgo/pgstore" // in a connection's CustomData
)

var errStandby = errors.New("the server is a standby, which may lack links and revocations: " +
	"connect to the primary, or list every host in the URL with target_session_attrs=read-write")

// A server is what a connection leads to.
type server struct {
	started                       string // the time, to the microsecond, which tells servers apart
	standby, readOnly, hasStandby bool
}

func describe(ctx context.Context, conn *pgconn.PgConn) (server, error) {
	const sql = "SELECT extract(epoch FROM pg_postmaster_start_time()), pg_is_in_recovery(), " +
		"current_setting('transaction_read_only')::bool, " + standbyAttached
	result := conn.ExecParams(ctx, sql, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return server{}, result.Err
	}
	row := result.Rows[0]
	is := func(column int) bool { return string(row[column]) == "t" }
	return server{started: string(row[0]), standby: is(1), readOnly: is(2), hasStandby: is(3)}, nil
}

// A lastCheck is what a connection was last seen to lead to, and when.
type lastCheck struct {
	server server
	at     time.Time
}

// lastCheckOf returns the zero lastCheck for a connection that has had none.
func lastCheckOf(conn *pgconn.PgConn) lastCheck {
	last, _ := conn.CustomData()[checkKey].(lastCheck)
	return last
}

// A primary hands out those of a pool's connections that lead to the only
// server that takes writes. Any other server would give wrong answers.
type primary struct {
	pool         *pgxpool.Pool
	severalHosts bool
	trusted      atomic.Pointer[server]
	searches     singleflight.Group
}

func newPrimary(pool *pgxpool.Pool) *primary {
	first := pool.Config().ConnConfig
	differs := func(other *pgconn.FallbackConfig) bool { return other.Host != first.Host || other.Port != first.Port }
	return &primary{pool: pool, severalHosts: slices.ContainsFunc(first.Fallbacks, differs)}
}

func (p *primary) trusts(s server) bool {
	trusted := p.trusted.Load()
	return trusted != nil && *trusted == s
}

// withConn calls f with a connection that has been checked. If the connection is
// refused, broken or closed, its place in the pool is free at once. pgx would
// hold the place while it tried for 15 seconds to say goodbye, and a server that
// hangs would take them all.
func (p *primary) withConn(ctx context.Context, f func(*pgx.Conn) (broken bool, err error)) error {
	pooled, err := p.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer pooled.Release()
	broken := true
	if err = p.check(ctx, pooled.Conn().PgConn()); err == nil {
		broken, err = f(pooled.Conn())
	}
	if broken || pooled.Conn().IsClosed() {
		go discard(pooled.Hijack())
	}
	return err
}

// discard closes a connection. A backend that waits for a standby would not
// notice that, so it is cancelled first.
func discard(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
	defer cancel()
	if !conn.IsClosed() {
		_ = conn.PgConn().CancelRequest(ctx) // there is no more to do if either fails
		_ = conn.Close(ctx)
	}
}

// check refuses a connection to a standby, or to one of two primaries. It looks
// for a second primary when the server is new to it, or has lost or gained its standby.
func (p *primary) check(ctx context.Context, conn *pgconn.PgConn) error {
	last := lastCheckOf(conn)
	if p.trusts(last.server) && (!p.severalHosts || time.Since(last.at) < recheckAfter) {
		return nil
	}
	found, err := describe(ctx, conn)
	switch {
	case err != nil:
		return err
	case found.standby:
		return errStandby
	case !p.trusts(found):
		// The search outlives the call, so that it ends even if every caller is in a hurry.
		search := func() (any, error) { return nil, p.trustIfAlone(context.WithoutCancel(ctx), found) }
		select {
		case result := <-p.searches.DoChan(found.started, search):
			err = result.Err
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err == nil {
		conn.CustomData()[checkKey] = lastCheck{found, time.Now()}
	}
	return err
}

// trustIfAlone trusts a server, unless an address in the URL leads to another
// that takes writes.
func (p *primary) trustIfAlone(ctx context.Context, found server) error {
	config := p.pool.Config()
	if config.BeforeConnect != nil { // it may fetch the password
		if err := config.BeforeConnect(ctx, config.ConnConfig); err != nil {
			return err
		}
	}
	// pgconn tries the addresses in turn, until this function accepts one.
	dial := &config.ConnConfig.Config
	dial.ConnectTimeout, dial.AfterConnect = hostTimeout, nil
	dial.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		other, err := describe(ctx, conn)
		if err == nil && (other.readOnly || other.started == found.started) {
			return errors.New("not another primary")
		}
		return err
	}
	if other, err := pgconn.ConnectConfig(ctx, dial); err == nil {
		defer other.Close(ctx)
		return fmt.Errorf("two hosts in the URL are primaries (one is %s), so each may lack the other's links: "+
			"stop the old primary, or make it a standby", other.Conn().RemoteAddr())
	}
	p.trusted.Store(&found)
	return nil
}
