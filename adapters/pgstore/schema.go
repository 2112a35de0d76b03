package pgstore

import (
	"context"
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
	schema = `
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

	fields  = "url, created, expires, keep_until, revision, shared, revoked"
	columns = "code, " + fields
)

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

// ensureSchema makes the tables if they are absent. If they are there it only
// reads, so it needs no right to create and holds up no writer.
func ensureSchema(ctx context.Context, tx pgx.Tx, names *strings.Replacer) error {
	// IF NOT EXISTS alone fails when two sessions pass its test together.
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", schemaLock); err != nil {
		return err
	}
	var exists bool
	err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass($1))", names.Replace("{links}")).Scan(&exists)
	if err != nil {
		return err
	}
	sql := schema
	if exists { // it may be another program's table of the same name
		sql = "SELECT " + columns + " FROM {links} LIMIT 0"
	}
	_, err = tx.Exec(ctx, names.Replace(sql))
	return err
}
