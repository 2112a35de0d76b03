package pgstore

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/goldentest"
)

const indexesOfLinks = `SELECT substring(indexdef FROM '\(.*') FROM pg_indexes
	WHERE schemaname = current_schema AND tablename = 'links' ORDER BY 1`

// restrict returns the URL of a role that may only read and write the schema's rows.
func restrict(t *testing.T, schema, url string) string {
	execute(t, url, fmt.Sprintf(`CREATE ROLE %s LOGIN; GRANT USAGE ON SCHEMA %[1]s TO %[1]s;
		GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %[1]s TO %[1]s`, schema))
	return url + "&user=" + schema
}

func TestServersMigrateAtOnce(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v1.sql")
	pool := connect(t, url+"&pool_max_conns=8")
	var wg sync.WaitGroup
	errs := make([]error, 8)
	for i := range errs {
		wg.Go(func() { _, errs[i] = New(t.Context(), pool, "links") })
	}
	wg.Wait()
	require.NoError(t, errors.Join(errs...))
	require.Equal(t, []string{"(code)", "(keep_until)", ownerKey}, column(t, pool, indexesOfLinks))
}

// A server that could not add the columns does all that the release did, and
// the rest from the moment that someone else adds them.
func TestTableThatCannotBeMigrated(t *testing.T) {
	t.Parallel()
	for name, openBlocked := range map[string]func(t *testing.T, schema, url string) *Store{
		"the role may not": func(t *testing.T, schema, url string) *Store {
			return open(t, restrict(t, schema, url), "links")
		},
		"a backup is reading it": func(t *testing.T, _, url string) (s *Store) {
			require.NoError(t, pgx.BeginFunc(t.Context(), connect(t, url), func(tx pgx.Tx) error {
				_, err := tx.Exec(t.Context(), "LOCK links IN ACCESS SHARE MODE")
				s = open(t, url, "links")
				return err
			}))
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			schema, url := plant(t, "v1.sql")
			ctx, s := t.Context(), openBlocked(t, schema, url)
			goldentest.TestV1(t, s)
			v2 := goldentest.V2()
			for _, r := range v2 {
				require.ErrorIs(t, s.Create(ctx, r), errors.ErrUnsupported)
				require.ErrorIs(t, s.Swap(ctx, r.Revision, r), errors.ErrUnsupported)
			}

			require.NoError(t, open(t, url, "links").Create(ctx, v2[0]))
			goldentest.Fill(t, s, v2[1:])
			goldentest.TestHolds(t, s, append(v2, goldentest.V1()...))
		})
	}
}

func TestLargeTableIsLeftToBeIndexed(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v1.sql")
	pool := connect(t, url)
	names, err := tableNames("links")
	require.NoError(t, err)
	found := schema{pool: pool, names: names}
	require.NoError(t, found.ensure(t.Context(), 1))
	require.True(t, found.hasColumns)
	require.Equal(t, []string{"(code)", "(keep_until)"}, column(t, pool, indexesOfLinks))

	execute(t, url, "CREATE INDEX CONCURRENTLY ON links (link_owner, created, code)") // as the docs say
	goldentest.TestV1(t, open(t, url, "links"))
	require.Len(t, column(t, pool, indexesOfLinks), 3)
}

func TestInvalidIndexIsNotTakenForOne(t *testing.T) {
	t.Parallel()
	_, url := newSchema(t)
	open(t, url, "links")
	const ownerIndexes = "indrelid = 'links'::regclass AND indnatts = 3"
	execute(t, url, "UPDATE pg_index SET indisvalid = false WHERE "+ownerIndexes)
	s := open(t, url, "links")
	require.Equal(t, []string{"false", "true"}, column(t, s.pool, "SELECT indisvalid::text FROM pg_index WHERE "+ownerIndexes+" ORDER BY 1"))
}

func TestPageReadsNoMoreThanItsLength(t *testing.T) {
	t.Parallel()
	_, url := newSchema(t)
	s := open(t, url, "links")
	// The planner has no statistics, and all the links are of one millisecond.
	execute(t, url, `INSERT INTO links (`+columnsV1+`, link_owner)
		SELECT i, 'u', 'epoch', 'epoch', 'epoch', 1, false, false, CASE WHEN i % 2 = 0 THEN 'ann'::bytea ELSE '' END
		FROM generate_series(10000, 19999) AS i`)
	for _, owner := range []string{"ann", ""} {
		var plans []struct{ Plan plan }
		err := s.pool.QueryRow(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) "+s.list, []byte(owner), time.UnixMilli(0), "15000", 100).Scan(&plans)
		require.NoError(t, err)
		require.EqualValues(t, 100, plans[0].Plan.mostRows())
	}
}

type plan struct {
	Rows    float64 `json:"Actual Rows"`
	Removed float64 `json:"Rows Removed by Filter"`
	Plans   []plan
}

// mostRows returns the most rows that any step handled.
func (p plan) mostRows() float64 {
	most := p.Rows + p.Removed
	for _, step := range p.Plans {
		most = max(most, step.mostRows())
	}
	return most
}
