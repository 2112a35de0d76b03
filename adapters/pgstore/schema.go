package pgstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	counterSuffix = "_counter"

	// PostgreSQL cuts a name to 63 bytes without an error.
	maxTableBytes = 63 - len(counterSuffix)

	// schemaLock is the advisory lock held while tables are made: "sysalgo" in ASCII.
	schemaLock int64 = 0x73_79_73_61_6c_67_6f

	// The columns of fixed size come first, so that a row has no padding.
	tablesV1 = `
CREATE TABLE IF NOT EXISTS {links} (
	revision   bigint NOT NULL,
	created    timestamptz NOT NULL,
	expires    timestamptz NOT NULL,
	keep_until timestamptz NOT NULL,
	shared     boolean NOT NULL,
	revoked    boolean NOT NULL,
	code       text COLLATE "C" PRIMARY KEY,
	url        text NOT NULL
);
CREATE INDEX ON {links} (keep_until);
CREATE TABLE IF NOT EXISTS {counter} (
	one  boolean PRIMARY KEY CHECK (one),
	next bigint NOT NULL CHECK (next >= 0)
)`

	// addColumns changes no row, so it is instant at any size.
	addColumns = `ALTER TABLE {links}
	ADD link_edited timestamptz,
	ADD link_origin bigint,
	ADD link_owner  bytea NOT NULL DEFAULT ''`

	ownerKey = "(link_owner, created, code)"
	addIndex = "CREATE INDEX ON {links} " + ownerKey

	// survey tells whether the table has the added columns, whether it has their
	// index, and its size. A concurrent build that fails leaves an invalid index.
	survey = `SELECT
	EXISTS (SELECT FROM pg_attribute WHERE attrelid = links AND attname = 'link_owner'),
	EXISTS (SELECT FROM pg_index WHERE indrelid = links AND indisvalid AND pg_get_indexdef(indexrelid) LIKE '%` + ownerKey + `'),
	pg_relation_size(links)
FROM to_regclass($1) AS links`

	// maxIndexedBytes is the largest table that New indexes: about two million
	// links. Writers wait a second or two for that.
	maxIndexedBytes = 256 << 20

	columnsV1 = "code, url, created, expires, keep_until, revision, shared, revoked"
	columns   = columnsV1 + ", link_owner, link_edited, link_origin"

	// rowsOfEither reads a table that lacks the added columns as if it had them,
	// and finds them as soon as someone else adds them.
	rowsOfEither = `(SELECT ` + columnsV1 + `, coalesce(added.link_owner, '') AS link_owner, added.link_edited, added.link_origin
	FROM {links} AS whole, jsonb_to_record(to_jsonb(whole)) AS added (link_owner bytea, link_edited timestamptz, link_origin bigint)) AS links`
)

// PostgreSQL's error codes.
const (
	readOnly        = "25006"
	notAllowed      = "42501"
	undefinedColumn = "42703"
	lockTimedOut    = "55P03"
)

func hasCode(err error, codes ...string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, e.Code)
}

// tableNames returns what puts the quoted names of a store's tables into SQL.
func tableNames(table string) (*strings.Replacer, error) {
	if table == "" || len(table) > maxTableBytes || strings.ContainsRune(table, 0) {
		return nil, fmt.Errorf("pgstore: the table name %q is not 1 to %d bytes of text", table, maxTableBytes)
	}
	return strings.NewReplacer(
		"{links}", pgx.Identifier{table}.Sanitize(),
		"{counter}", pgx.Identifier{table + counterSuffix}.Sanitize(),
	), nil
}

// A schema is the tables of one store, as New finds and leaves them.
type schema struct {
	pool  *pgxpool.Pool
	names *strings.Replacer

	hasColumns, hasIndex bool
	size                 int64
}

// ensure makes the tables if they are absent, and brings a table of version 1
// up to date if it may. If nothing is missing it only reads, so it needs no
// right to create and holds up no writer.
func (s *schema) ensure(ctx context.Context, maxIndexed int64) error {
	if err := s.locked(ctx, s.create); err != nil || s.hasColumns && s.hasIndex {
		return err
	}
	// Readers wait while columns are added, so the index has a transaction of its own.
	err := s.change(ctx, addColumns, func() bool { return !s.hasColumns })
	if err == nil {
		err = s.change(ctx, addIndex, func() bool { return !s.hasIndex && s.size <= maxIndexed })
	}
	if hasCode(err, readOnly, notAllowed, lockTimedOut) {
		return nil // the store does all that it can without them
	}
	return err
}

// locked calls f in a transaction that no other server's New overlaps.
// IF NOT EXISTS alone fails when two sessions pass its test together.
func (s *schema) locked(ctx context.Context, f func(context.Context, pgx.Tx) error) error {
	// At this level a statement sees the tables made while it waited for the lock.
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", schemaLock); err != nil {
			return err
		}
		return f(ctx, tx)
	})
}

func (s *schema) create(ctx context.Context, tx pgx.Tx) error {
	var exists bool
	err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass($1))", s.names.Replace("{links}")).Scan(&exists)
	if err != nil {
		return err
	}
	sql := tablesV1 + ";" + addColumns + ";" + addIndex
	if exists { // it may be another program's table of the same name
		sql = "SELECT " + columnsV1 + " FROM {links} LIMIT 0"
	}
	if _, err := tx.Exec(ctx, s.names.Replace(sql)); err != nil {
		return err
	}
	return s.survey(ctx, tx)
}

// change runs sql if it is still needed. It does not wait long for the table,
// since every server's statements would queue behind it.
func (s *schema) change(ctx context.Context, sql string, needed func() bool) error {
	return s.locked(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := s.survey(ctx, tx); err != nil || !needed() {
			return err
		}
		if _, err := tx.Exec(ctx, "SET LOCAL lock_timeout = '1s';"+s.names.Replace(sql)); err != nil {
			return err
		}
		return s.survey(ctx, tx)
	})
}

func (s *schema) survey(ctx context.Context, tx pgx.Tx) error {
	return tx.QueryRow(ctx, survey, s.names.Replace("{links}")).Scan(&s.hasColumns, &s.hasIndex, &s.size)
}
