package pgstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sysalgo/sysalgo/shortener"
)

// pageSize is how many rows one statement of All or Sweep handles.
const pageSize = 500

// A Store is a [shortener.Store], a [shortener.Sweeper] and a
// [shortener.Leaser]. Make one with [New]: the zero Store does not work.
// Goroutines may share it, and any number of processes may use the same table.
type Store struct {
	pool     *pgxpool.Pool
	prepares bool            // the pool's settings allow prepared statements
	tracer   pgx.QueryTracer // the pool's, or nil

	get, create, swap, page, sweep, lease string // statements
}

var (
	_ shortener.Store   = (*Store)(nil)
	_ shortener.Sweeper = (*Store)(nil)
	_ shortener.Leaser  = (*Store)(nil)
)

// New returns the store in a table, such as "links". If the table is absent,
// New makes it, and beside it TABLE_counter. Several servers may do so at once.
//
// The name is used exactly as given and may have up to 55 bytes. To choose a
// schema, set the connection's search_path. The pool must lead to the primary,
// and it stays the caller's to close.
func New(ctx context.Context, pool *pgxpool.Pool, table string) (*Store, error) {
	if pool == nil {
		return nil, errors.New("pgstore: the pool is nil")
	}
	names, err := tableNames(table)
	if err != nil {
		return nil, err
	}
	// At this level a statement sees the tables made while it waited for the lock.
	options := pgx.TxOptions{IsoLevel: pgx.ReadCommitted}
	err = pgx.BeginTxFunc(ctx, pool, options, func(tx pgx.Tx) error { return ensureSchema(ctx, tx, names) })
	if err != nil {
		return nil, fmt.Errorf("pgstore: opening the table %q: %w", table, err)
	}
	config := pool.Config().ConnConfig
	return &Store{
		pool: pool, prepares: config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement, tracer: config.Tracer,
		get: names.Replace(`SELECT ` + fields + ` FROM {links} WHERE code = $1`),
		create: names.Replace(`INSERT INTO {links} (` + columns + `) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (code) DO NOTHING RETURNING 1` + showWarnings),
		swap: names.Replace(`UPDATE {links}
			SET url = $2, created = $3, expires = $4, keep_until = $5, revision = $6, shared = $7, revoked = $8
			WHERE code = $1 AND revision = $9 RETURNING 1` + showWarnings),
		page: names.Replace(`SELECT ` + columns + ` FROM {links} WHERE code > $1 ORDER BY code LIMIT $2`),
		// FOR UPDATE tests each row's newest version, and holds it until it is dropped.
		sweep: names.Replace(`DELETE FROM {links} WHERE code = ANY (ARRAY (
			SELECT code FROM {links} WHERE keep_until <= $1 ORDER BY keep_until LIMIT $2 FOR UPDATE SKIP LOCKED))`),
		lease: names.Replace(`INSERT INTO {counter} AS old (one, next) VALUES (true, $1)
			ON CONFLICT (one) DO UPDATE SET next = old.next + excluded.next RETURNING next` + showWarnings),
	}, nil
}

// Get returns the record with the code, or [shortener.ErrNotFound].
// It takes one round trip.
func (s *Store) Get(ctx context.Context, code string) (shortener.Record, error) {
	var r row
	r.Code = code
	err := s.withConn(ctx, func(conn *pgx.Conn) (bool, error) {
		return false, conn.QueryRow(ctx, s.get, code).Scan(r.targets()[1:]...)
	})
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return shortener.Record{}, shortener.ErrNotFound
	case err != nil:
		return shortener.Record{}, fmt.Errorf("pgstore: reading %q: %w", code, err)
	}
	return r.record(), nil
}

// Create adds r, or returns [shortener.ErrExists]. It takes one round trip.
func (s *Store) Create(ctx context.Context, r shortener.Record) error {
	w, err := s.write(ctx, s.create,
		r.Code, r.URL, r.Created, r.Expires, r.KeepUntil, int64(r.Revision), r.Shared, r.Revoked)
	switch {
	case err != nil:
		return fmt.Errorf("pgstore: creating %q: %w", r.Code, err)
	case w.tag.RowsAffected() == 0:
		return shortener.ErrExists
	}
	return nil
}

// Swap replaces the record with r.Code if its revision is rev, or returns
// [shortener.ErrConflict]. It takes one round trip.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	w, err := s.write(ctx, s.swap,
		r.Code, r.URL, r.Created, r.Expires, r.KeepUntil, int64(r.Revision), r.Shared, r.Revoked, int64(rev))
	switch {
	case err != nil:
		return fmt.Errorf("pgstore: swapping %q: %w", r.Code, err)
	case w.tag.RowsAffected() == 0:
		return shortener.ErrConflict
	}
	return nil
}

// All yields the records in the byte order of their codes. It reads a page at
// a time, and holds no connection while the loop body runs.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		for after := ""; ; {
			rows, _ := s.pool.Query(ctx, s.page, after, pageSize) // CollectRows returns the error
			page, err := pgx.CollectRows(rows, func(from pgx.CollectableRow) (shortener.Record, error) {
				var r row
				err := from.Scan(r.targets()...)
				return r.record(), err
			})
			if err != nil {
				yield(shortener.Record{}, fmt.Errorf("pgstore: listing links: %w", err))
				return
			}
			for _, r := range page {
				if !yield(r, nil) {
					return
				}
				after = r.Code
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// Sweep drops the records whose KeepUntil is at or before now, and returns how
// many it dropped, even with an error. It works in short transactions, and
// takes time in proportion to that number. It passes over a row that another
// client is writing, so every server may sweep at once.
func (s *Store) Sweep(ctx context.Context, now time.Time) (int, error) {
	for dropped := 0; ; {
		tag, err := s.pool.Exec(ctx, s.sweep, now, pageSize)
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

// A row is a record as it is read. PostgreSQL has no unsigned integers.
type row struct {
	shortener.Record
	revision int64
}

// targets returns where each of the columns goes.
func (r *row) targets() []any {
	return []any{&r.Code, &r.URL, &r.Created, &r.Expires, &r.KeepUntil, &r.revision, &r.Shared, &r.Revoked}
}

func (r *row) record() shortener.Record {
	r.Created, r.Expires, r.KeepUntil = r.Created.UTC(), r.Expires.UTC(), r.KeepUntil.UTC()
	r.Revision = uint64(r.revision)
	return r.Record
}
