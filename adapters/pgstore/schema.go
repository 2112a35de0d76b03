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
	schemaLock = "x'737973616c676f'::bigint"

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

	ownerKey       = "(link_owner, created, code)"
	addIndex       = "CREATE INDEX ON {links} " + ownerKey
	addIndexByHand = "CREATE INDEX CONCURRENTLY ON {links} " + ownerKey

	// survey tells whether the table exists, whether it has the added columns,
	// whether it has their index, and its size. A concurrent build that fails
	// leaves an invalid index.
	survey = `SELECT
	EXISTS (SELECT FROM pg_class WHERE oid = links),
	EXISTS (SELECT FROM pg_attribute WHERE attrelid = links AND attname = 'link_owner'),
	EXISTS (SELECT FROM pg_index WHERE indrelid = links AND indisvalid AND pg_get_indexdef(indexrelid) LIKE '%` + ownerKey + `'),
	coalesce(pg_relation_size(links), 0)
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

// A schema is the tables of one store.
type schema struct {
	conn  *pgx.Conn
	names *strings.Replacer
}

// ensure makes the tables if they are absent, and upgrades a table of version 1.
// If nothing is missing it only reads, so it needs no right to create and holds
// up no writer.
func (s schema) ensure(ctx context.Context, maxIndexed int64) (err error) {
	// Readers wait while columns are added, so each step has a transaction of its own.
	for done := false; !done && err == nil; {
		// At this level a statement sees the tables made while it waited for the lock.
		err = pgx.BeginTxFunc(ctx, s.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(pgx.Tx) error {
			done, err = s.step(ctx, maxIndexed)
			return err
		})
	}
	return err
}

// step adds the first thing that is missing, and reports whether it was the last.
func (s schema) step(ctx context.Context, maxIndexed int64) (done bool, err error) {
	// The role's timeouts suit one link, and would cut an index build short. The lock
	// keeps other servers out: IF NOT EXISTS fails if two pass its test together.
	if err := s.exec(ctx, "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock("+schemaLock+")"); err != nil {
		return false, err
	}
	var exists, hasColumns, hasIndex bool
	var size int64
	if err := s.conn.QueryRow(ctx, s.names.Replace(survey)).Scan(&exists, &hasColumns, &hasIndex, &size); err != nil {
		return false, err
	}
	if !exists {
		return true, s.exec(ctx, tablesV1+";"+addColumns+";"+addIndex)
	}
	// Every server's statements would queue behind a long wait for the table.
	// Autovacuum gives way after one second.
	const briefly = "SET LOCAL lock_timeout = '2s';"
	// It may be another program's table of the same name.
	switch err := s.exec(ctx, "SELECT "+columnsV1+" FROM {links} LIMIT 0"); {
	case err != nil || hasIndex:
		return true, err
	case !hasColumns:
		return false, s.advise(s.exec(ctx, briefly+addColumns), addColumns+";\n"+addIndexByHand)
	case size > maxIndexed:
		return true, s.advise(errors.New("writers would wait too long for an index of so many links"), addIndexByHand)
	}
	return true, s.advise(s.exec(ctx, briefly+addIndex), addIndexByHand)
}

func (s schema) exec(ctx context.Context, sql string) error {
	_, err := s.conn.Exec(ctx, s.names.Replace(sql))
	return err
}

// advise adds to the error of an upgrade, if there is one, the SQL to run instead.
func (s schema) advise(err error, sql string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("it needs an upgrade: %w. As its owner, run:\n%s", err, s.names.Replace(sql+";"))
}
