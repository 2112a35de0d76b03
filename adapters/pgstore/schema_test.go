package pgstore

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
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

// runAdvice runs the statements that end an error of New.
func runAdvice(t *testing.T, url string, refusal error) {
	require.Error(t, refusal)
	_, sql, ok := strings.Cut(refusal.Error(), "run:\n")
	require.True(t, ok, refusal)
	for statement := range strings.Lines(sql) {
		execute(t, url, statement)
	}
}

func TestFailedUpgradeGivesItsSQL(t *testing.T) {
	t.Parallel()
	for name, try := range map[string]func(t *testing.T, schema, url string) error{
		"the role may not": func(t *testing.T, name, url string) error {
			_, err := New(t.Context(), connect(t, restrict(t, name, url)), "links")
			return err
		},
		"a backup is reading it": func(t *testing.T, _, url string) error {
			return pgx.BeginFunc(t.Context(), connect(t, url), func(tx pgx.Tx) error {
				_, err := tx.Exec(t.Context(), "LOCK links IN ACCESS SHARE MODE")
				require.NoError(t, err)
				_, err = New(t.Context(), connect(t, url), "links")
				return err
			})
		},
		"it is too large to index": func(t *testing.T, _, url string) error {
			names, err := tableNames("links")
			require.NoError(t, err)
			return connect(t, url).AcquireFunc(t.Context(), func(c *pgxpool.Conn) error {
				return (&schema{conn: c.Conn(), names: names}).ensure(t.Context(), 1)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			schema, url := plant(t, "v1.sql")
			runAdvice(t, url, try(t, schema, url))
			require.Equal(t, []string{"(code)", "(keep_until)", ownerKey}, column(t, connect(t, url), indexesOfLinks))
			linktest.TestV1(t, open(t, url, "links"))
		})
	}
}

func TestUpgradeOutlastsStatementTimeout(t *testing.T) {
	t.Parallel()
	schema, url := plant(t, "v1.sql")
	execute(t, url, fmt.Sprintf(`CREATE FUNCTION dawdle() RETURNS event_trigger LANGUAGE plpgsql
		AS $$BEGIN IF current_schema = '%s' THEN PERFORM pg_sleep(2.1); END IF; END$$;
		CREATE EVENT TRIGGER %[1]s ON ddl_command_end WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION dawdle()`, schema))
	s := open(t, url+"&statement_timeout=2s", "links")
	require.Len(t, column(t, s.primary.pool, indexesOfLinks), 3)
	require.Equal(t, []string{"2s"}, column(t, s.primary.pool, "SHOW statement_timeout"))
}

func TestInvalidIndexIsNotTakenForOne(t *testing.T) {
	t.Parallel()
	_, url := newSchema(t)
	open(t, url, "links")
	const ownerIndexes = "indrelid = 'links'::regclass AND indnatts = 3"
	execute(t, url, "UPDATE pg_index SET indisvalid = false WHERE "+ownerIndexes)
	s := open(t, url, "links")
	require.Equal(t, []string{"false", "true"}, column(t, s.primary.pool, "SELECT indisvalid::text FROM pg_index WHERE "+ownerIndexes+" ORDER BY 1"))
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
		err := s.primary.pool.QueryRow(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) "+s.list, []byte(owner), time.UnixMilli(0), "15000", 100).Scan(&plans)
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
