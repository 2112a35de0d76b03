package pgstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A commit that waits for a synchronous standby has been made already on the
// primary. If the wait is cancelled, PostgreSQL reports success, with a warning.
// pgx passes warnings only to a function in the pool's own settings, so a write
// reads its replies by itself.
const (
	// waitRoutine is the source of that warning. Its text may be translated.
	waitRoutine = "SyncRepWaitForLSN"
	// showWarnings lets that warning through. It lasts through the commit.
	showWarnings = "set_config('client_min_messages', 'warning', true)"
)

var errUnconfirmed = errors.New("it is committed on the primary, but no standby has confirmed it")

// A written is the reply to a write.
type written struct {
	tag     pgconn.CommandTag
	fault   string // why the guard held the write back, if it did
	changed bool   // the statement returned a number
	number  int64
}

// write runs a statement that goes ahead ifDurable, and returns one number or
// none. It takes one round trip, and returns no error only if PostgreSQL has
// confirmed the commit.
func (s *Store) write(ctx context.Context, statement string, args ...any) (w written, err error) {
	err = s.primary.withConn(ctx, func(conn *pgx.Conn) (broken bool, err error) {
		on := lastCheckOf(conn.PgConn()).server
		sql := s.guard.wrap(statement, on)
		if s.tracer != nil {
			ctx = s.tracer.TraceQueryStart(ctx, conn, pgx.TraceQueryStartData{SQL: sql, Args: args})
			defer func() { s.tracer.TraceQueryEnd(ctx, conn, pgx.TraceQueryEndData{CommandTag: w.tag, Err: err}) }()
		}
		if err := s.queue(ctx, conn, sql, args); err != nil {
			return false, err
		}
		if broken, err = w.exchange(ctx, conn.PgConn()); w.fault != "" {
			err = s.guard.refuse(w.fault, on)
		}
		return broken, err
	})
	return w, err
}

// queue puts a statement in the connection's buffer.
func (s *Store) queue(ctx context.Context, conn *pgx.Conn, sql string, args []any) (err error) {
	var prepared *pgconn.StatementDescription
	if s.prepares {
		if prepared, err = conn.Prepare(ctx, sql, sql); err != nil {
			return err
		}
	}
	var values pgx.ExtendedQueryBuilder
	if err := values.Build(conn.TypeMap(), prepared, args); err != nil {
		return err
	}
	out := conn.PgConn().Frontend()
	bind := pgproto3.Bind{ParameterFormatCodes: values.ParamFormats, Parameters: values.ParamValues}
	if s.prepares {
		bind.PreparedStatement = prepared.Name
	} else {
		out.SendParse(&pgproto3.Parse{Query: sql})
	}
	out.SendBind(&bind)
	out.SendExecute(new(pgproto3.Execute))
	out.SendSync(new(pgproto3.Sync))
	return nil
}

// exchange sends the buffer, and reads the replies up to the one that follows
// the commit. The connection is broken if it does not get that far.
func (w *written) exchange(ctx context.Context, conn *pgconn.PgConn) (broken bool, failure error) {
	if err := conn.Frontend().Flush(); err != nil { // a few kilobytes, which do not block
		return true, err
	}
	for {
		message, err := conn.ReceiveMessage(ctx)
		if err != nil {
			return true, err
		}
		switch m := message.(type) {
		case *pgproto3.DataRow:
			if w.fault, w.changed = string(m.Values[0]), m.Values[1] != nil; w.changed {
				w.number, err = strconv.ParseInt(string(m.Values[1]), 10, 64)
			}
		case *pgproto3.CommandComplete:
			w.tag = pgconn.NewCommandTag(string(m.CommandTag))
		case *pgproto3.ErrorResponse:
			err = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.NoticeResponse:
			if m.Routine == waitRoutine {
				err = fmt.Errorf("%w: %s", errUnconfirmed, m.Message)
			}
		case *pgproto3.ReadyForQuery:
			return false, failure
		}
		failure = cmp.Or(failure, err)
	}
}
