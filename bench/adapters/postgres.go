package adaptersbench

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sysalgo/sysalgo/adapters/pgstore"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

func startPostgres(s *measure.Session) func(name string) table {
	pool, err := pgxpool.New(ctx, engine.Postgres(s, "-c", "synchronous_commit=off", "-c", "autovacuum=off").URL)
	s.Check(err)
	s.Cleanup(pool.Close)

	columns := []string{"code", "url", "created", "expires", "keep_until", "revision", "shared", "revoked"}
	row := func(r shortener.Record) []any {
		return []any{r.Code, r.URL, r.Created, r.Expires, r.KeepUntil, int64(r.Revision), r.Shared, r.Revoked}
	}
	return func(name string) table {
		store, err := pgstore.New(ctx, pool, name)
		s.Check(err)
		get := "SELECT url FROM " + name + " WHERE code = $1"
		insert := "INSERT INTO " + name + " (" + strings.Join(columns, ", ") + ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8)"
		return table{
			store: store,
			load: func(links []shortener.Record) error {
				rows := pgx.CopyFromSlice(len(links), func(i int) ([]any, error) { return append(row(links[i]), []byte(links[i].Owner)), nil })
				_, err := pool.CopyFrom(ctx, pgx.Identifier{name}, append(slices.Clip(columns), "link_owner"), rows)
				if err == nil {
					_, err = pool.Exec(ctx, "VACUUM ANALYZE "+name)
				}
				return err
			},
			get: func(code string) (url string, err error) {
				err = pool.QueryRow(ctx, get, code).Scan(&url)
				return url, err
			},
			create: func(r shortener.Record) error {
				_, err := pool.Exec(ctx, insert, row(r)...)
				return err
			},
			size: func() (space, error) {
				var used space
				err := pool.QueryRow(ctx, "SELECT pg_total_relation_size($1), pg_indexes_size($1)", name).Scan(&used.total, &used.indexes)
				return used, err
			},
			dropIndex: func() error {
				_, err := pool.Exec(ctx, "DROP INDEX "+name+"_link_owner_created_code_idx")
				return err
			},
			createNote: "The bare call is a plain INSERT of the same row. synchronous_commit is off, so no wait for the disk hides the difference.",
			sizeNote:   "Disk: pg_total_relation_size, with its three indexes.",
		}
	}
}
