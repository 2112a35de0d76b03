package pgstore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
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
	addColumns = "ALTER TABLE {links} ADD link_edited timestamptz, ADD link_origin bigint, ADD link_owner bytea NOT NULL DEFAULT ''"

	ownerKey = "(link_owner, created, code)"
	addIndex = "CREATE INDEX ON {links} " + ownerKey

	// survey tells whether the table has the added columns, whether it has their
	// index, and its size. A concurrent build that fails leaves an invalid index.
	survey = `SELECT
	EXISTS (SELECT FROM pg_attribute WHERE attrelid = links AND attname = 'link_owner'),
	EXISTS (SELECT FROM pg_index WHERE indrelid = links AND indisvalid AND pg_get_indexdef(indexrelid) LIKE '%` + ownerKey + `'),
	pg_relation_size(links)
FROM to_regclass({links name}) AS links`

	// maxIndexedBytes is the largest table that New indexes: about two million
	// links. Writers wait a second or two for that.
	maxIndexedBytes = 256 << 20

	columnsV1 = "code, url, created, expires, keep_until, revision, shared, revoked"
	columns   = columnsV1 + ", link_owner, link_edited, link_origin"
)

// tableNames returns what puts the names of a store's tables into SQL, as
// identifiers or as strings.
func tableNames(table string) (*strings.Replacer, error) {
	if table == "" || len(table) > maxTableBytes || strings.ContainsRune(table, 0) {
		return nil, fmt.Errorf("pgstore: the table name %q is not 1 to %d bytes of text", table, maxTableBytes)
	}
	links, counter := pgx.Identifier{table}.Sanitize(), pgx.Identifier{table + counterSuffix}.Sanitize()
	escape := strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace
	return strings.NewReplacer(
		"{links}", links, "{links name}", "E'"+escape(links)+"'",
		"{counter}", counter, "{counter name}", "E'"+escape(counter)+"'",
	), nil
}

// A schema is the tables of one store, as New finds and leaves them.
type schema struct {
	conn  *pgx.Conn
	names *strings.Replacer

	hasColumns, hasIndex bool
	size                 int64
}

// ensure makes the tables if they are absent, and upgrades a table of version 1.
// If nothing is missing it only reads, so it needs no right to create and holds
// up no writer.
func (s *schema) ensure(ctx context.Context, maxIndexed int64) error {
	if err := s.locked(ctx, s.create); err != nil {
		return err
	}
	const indexByHand = "CREATE INDEX CONCURRENTLY ON {links} " + ownerKey
	byHand := func(cause error, sql string) error {
		return fmt.Errorf("it needs an upgrade: %w. As its owner, run:\n%s", cause, s.names.Replace(sql+";"))
	}
	// Readers wait while columns are added, so the index has a transaction of its own.
	if err := s.change(ctx, addColumns, &s.hasColumns); err != nil {
		return byHand(err, addColumns+";\n"+indexByHand)
	}
	if !s.hasIndex && s.size > maxIndexed {
		return byHand(errors.New("writers would wait too long for an index of so many links"), indexByHand)
	}
	if err := s.change(ctx, addIndex, &s.hasIndex); err != nil {
		return byHand(err, indexByHand)
	}
	return nil
}

// locked calls f in a transaction that no other server's New overlaps.
// IF NOT EXISTS alone fails when two sessions pass its test together.
func (s *schema) locked(ctx context.Context, f func(context.Context) error) error {
	// At this level a statement sees the tables made while it waited for the lock.
	return pgx.BeginTxFunc(ctx, s.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		// The role's timeouts suit one link, and would cut an index build short.
		if err := s.exec(ctx, "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0"); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", schemaLock); err != nil {
			return err
		}
		return f(ctx)
	})
}

func (s *schema) create(ctx context.Context) error {
	var exists bool
	err := s.conn.QueryRow(ctx, s.names.Replace("SELECT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass({links name}))")).Scan(&exists)
	if err != nil {
		return err
	}
	sql := tablesV1 + ";" + addColumns + ";" + addIndex
	if exists { // it may be another program's table of the same name
		sql = "SELECT " + columnsV1 + " FROM {links} LIMIT 0"
	}
	if err := s.exec(ctx, sql); err != nil {
		return err
	}
	return s.survey(ctx)
}

// change runs sql unless the survey finds it done. It does not wait long for
// the table, since every server's statements would queue behind it.
func (s *schema) change(ctx context.Context, sql string, done *bool) error {
	if *done {
		return nil
	}
	return s.locked(ctx, func(ctx context.Context) error {
		if err := s.survey(ctx); err != nil || *done {
			return err
		}
		return s.exec(ctx, "SET LOCAL lock_timeout = '2s';"+sql) // autovacuum gives way after one second
	})
}

func (s *schema) exec(ctx context.Context, sql string) error {
	_, err := s.conn.Exec(ctx, s.names.Replace(sql))
	return err
}

func (s *schema) survey(ctx context.Context) error {
	return s.conn.QueryRow(ctx, s.names.Replace(survey)).Scan(&s.hasColumns, &s.hasIndex, &s.size)
}
