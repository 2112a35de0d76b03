package pgstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/records"
	"github.com/sysalgo/sysalgo/shortener"
)

// pageSize is how many rows one statement of All or Sweep handles.
const pageSize = 500

// A Store is a [shortener.Store], a [shortener.Sweeper] and a [shortener.Leaser].
// Make one with [New]: the zero Store does not work. Goroutines may share it,
// and any number of processes may use the same table.
type Store struct {
	primary  *primary
	guard    *guard
	prepares bool            // the pool's settings allow prepared statements
	tracer   pgx.QueryTracer // the pool's, or nil

	get, page, list, create, swap, sweep, lease string // statements
}

// New returns the store in a table, such as "links". If the table is absent,
// New makes it, and beside it TABLE_counter. Several servers may do so at once.
// It upgrades a table of version 1. If it cannot, the error gives the SQL to run.
//
// If PostgreSQL is set to lose commits in a crash or a failover, New and every
// write fail with [adapters.ErrNotDurable], unless [adapters.AcceptDataLoss] is
// given. Every call refuses a standby, and a URL in which two hosts are primaries.
//
// The name is used exactly as given and may have up to 55 bytes. To choose a
// schema, set the connection's search_path. The pool stays the caller's to close.
func New(ctx context.Context, pool *pgxpool.Pool, table string, options ...adapters.Option) (*Store, error) {
	if pool == nil {
		return nil, errors.New("pgstore: the pool is nil")
	}
	names, err := tableNames(table)
	if err != nil {
		return nil, err
	}
	const read = `SELECT ` + columns + ` FROM {links}`
	config := pool.Config().ConnConfig
	s := &Store{
		primary:  newPrimary(pool),
		guard:    newGuard(names, slices.Contains(options, adapters.AcceptDataLoss)),
		prepares: config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement,
		tracer:   config.Tracer,

		get:  names.Replace(read + ` WHERE code = $1`),
		page: names.Replace(read + ` WHERE code > $1 ORDER BY code LIMIT $2`),
		// If the planner saw the limit, and thought that the owner had fewer
		// links, it might fetch them all and sort them.
		list: names.Replace(read + ` WHERE link_owner = $1 AND (created, code) < ($2, $3)
			ORDER BY created DESC, code DESC LIMIT (SELECT $4::bigint)`),
		create: names.Replace(`INSERT INTO {links} (` + columns + `) SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11
			WHERE ` + ifDurable + ` ON CONFLICT (code) DO NOTHING RETURNING 1`),
		swap: names.Replace(`UPDATE {links} SET url = $2, created = $3, expires = $4, keep_until = $5, revision = $6,
			shared = $7, revoked = $8, link_owner = $9, link_edited = $10, link_origin = $11
			WHERE code = $1 AND revision = $12 AND ` + ifDurable + ` RETURNING 1`),
		// FOR UPDATE tests each row's newest version, and holds it until it is dropped.
		sweep: names.Replace(`DELETE FROM {links} WHERE code = ANY (ARRAY (
			SELECT code FROM {links} WHERE keep_until <= $1 ORDER BY keep_until LIMIT $2 FOR UPDATE SKIP LOCKED))`),
		lease: names.Replace(`INSERT INTO {counter} AS old (one, next) SELECT true, $1 WHERE ` + ifDurable + `
			ON CONFLICT (one) DO UPDATE SET next = old.next + excluded.next RETURNING next`),
	}
	if _, err = s.write(ctx, "SELECT 1"); err == nil { // the checks alone
		err = s.primary.withConn(ctx, func(conn *pgx.Conn) (bool, error) {
			return false, schema{conn, names}.ensure(ctx, maxIndexedBytes)
		})
	}
	if err != nil {
		return nil, fmt.Errorf("pgstore: opening the table %q: %w", table, err)
	}
	return s, nil
}

// Get returns the record with the code, or [shortener.ErrNotFound].
// It takes one round trip.
func (s *Store) Get(ctx context.Context, code string) (shortener.Record, error) {
	var r row
	err := s.primary.withConn(ctx, func(conn *pgx.Conn) (bool, error) {
		return false, conn.QueryRow(ctx, s.get, code).Scan(r.targets()...)
	})
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return shortener.Record{}, shortener.ErrNotFound
	case err != nil:
		return shortener.Record{}, fmt.Errorf("pgstore: reading %q: %w", code, err)
	}
	return r.record()
}

// Create adds r, or returns [shortener.ErrExists]. It takes one round trip.
func (s *Store) Create(ctx context.Context, r shortener.Record) error {
	switch w, err := s.write(ctx, s.create, values(r)...); {
	case err != nil:
		return fmt.Errorf("pgstore: creating %q: %w", r.Code, err)
	case !w.changed:
		return shortener.ErrExists
	}
	return nil
}

// Swap replaces the record with r.Code if its revision is rev, or returns
// [shortener.ErrConflict]. It takes one round trip.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	switch w, err := s.write(ctx, s.swap, append(values(r), int64(rev))...); {
	case err != nil:
		return fmt.Errorf("pgstore: swapping %q: %w", r.Code, err)
	case !w.changed:
		return shortener.ErrConflict
	}
	return nil
}

// All yields the records in the byte order of their codes. It reads a page at
// a time, and holds no connection while the loop body runs. It reports damaged
// rows after the rest.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return records.Paged(pageSize, func(after string) ([]row, error) { return s.rows(ctx, s.page, after, pageSize) }, row.code, row.record)
}

// List returns the owner's first n records that follow after, newest first.
// It takes one round trip, and reads n entries of an index.
func (s *Store) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
	if n <= 0 {
		return nil, nil
	}
	if after.Code == "" {
		after.Created = endOfTime
	}
	rows, err := s.rows(ctx, s.list, []byte(owner), after.Created, after.Code, n)
	if err != nil {
		return nil, err
	}
	return records.DecodeEach(rows, row.record)
}

func (s *Store) rows(ctx context.Context, sql string, args ...any) (page []row, err error) {
	err = s.primary.withConn(ctx, func(conn *pgx.Conn) (bool, error) {
		rows, _ := conn.Query(ctx, sql, args...) // ForEachRow returns the error
		var r row
		_, err := pgx.ForEachRow(rows, r.targets(), func() error {
			page = append(page, r)
			return nil
		})
		return false, err
	})
	if err != nil {
		return nil, fmt.Errorf("pgstore: listing links: %w", err)
	}
	return page, nil
}

// Sweep drops the records whose KeepUntil is at or before now, and returns how
// many it dropped, even with an error. It works in short transactions, and
// takes time in proportion to that number. It passes over a row that another
// client is writing, so every server may sweep at once.
func (s *Store) Sweep(ctx context.Context, now time.Time) (int, error) {
	for dropped := 0; ; {
		var tag pgconn.CommandTag
		err := s.primary.withConn(ctx, func(conn *pgx.Conn) (_ bool, err error) {
			tag, err = conn.Exec(ctx, s.sweep, now, pageSize)
			return false, err
		})
		if err != nil {
			return dropped, fmt.Errorf("pgstore: sweeping: %w", err)
		}
		dropped += int(tag.RowsAffected())
		if tag.RowsAffected() < pageSize {
			return dropped, nil
		}
	}
}

// Lease reserves the n numbers from start. It takes one round trip.
func (s *Store) Lease(ctx context.Context, n uint64) (start uint64, err error) {
	if n == 0 || n > math.MaxInt64 {
		return 0, fmt.Errorf("pgstore: cannot lease %d numbers", n)
	}
	end, err := s.write(ctx, s.lease, int64(n)) // PostgreSQL itself refuses to pass MaxInt64
	if err != nil {
		return 0, fmt.Errorf("pgstore: leasing %d numbers: %w", n, err)
	}
	return uint64(end.number) - n, nil
}
