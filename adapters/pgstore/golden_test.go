package pgstore

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/adapters/internal/goldentest"
	"github.com/sysalgo/sysalgo/shortener"
)

// newSchema makes an empty schema on the package's server. It returns the
// schema's name, and a URL that leads into it.
func newSchema(t *testing.T) (name, url string) {
	name = "s" + strings.ToLower(rand.Text())
	url = exampletest.Address(t) + "&search_path=" + name
	execute(t, url, "CREATE SCHEMA "+name)
	return name, url
}

func execute(t *testing.T, url, sql string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), sql)
	require.NoError(t, err)
}

// plant restores a golden file, which is a dump of the store "links", into a new schema.
func plant(t *testing.T, file string) (schema, url string) {
	dump, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	schema, url = newSchema(t)
	execute(t, url, string(dump))
	return schema, url
}

func TestGoldenV1(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v1.sql")
	goldentest.TestV1(t, open(t, url, "links"))
}

func TestGoldenV2(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v2.sql")
	goldentest.TestHolds(t, open(t, url, "links"), goldentest.V2())
}

// The statements here are the release's, on a connection that prepared them
// before the table was migrated.
func TestBesideTheRelease(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v1.sql")
	ctx, old := t.Context(), connect(t, url+"&pool_max_conns=1")
	useAsReleased := func(r shortener.Record) {
		_, err := old.Exec(ctx, `INSERT INTO links (code, url, created, expires, keep_until, revision, shared, revoked)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (code) DO NOTHING`, valuesV1(r)...)
		require.NoError(t, err)
		tag, err := old.Exec(ctx, `UPDATE links SET url = $2, created = $3, expires = $4, keep_until = $5, revision = $6, shared = $7, revoked = $8
			WHERE code = $1 AND revision = $9`, append(valuesV1(r), int64(r.Revision))...)
		require.NoError(t, err)
		require.EqualValues(t, 1, tag.RowsAffected())
		var got row
		err = old.QueryRow(ctx, `SELECT url, created, expires, keep_until, revision, shared, revoked FROM links WHERE code = $1`, r.Code).
			Scan(got.targets()[1:8]...)
		require.NoError(t, err)
		require.Equal(t, r.URL, got.URL)
	}
	useAsReleased(goldentest.V1()[0])

	s := open(t, url, "links")
	goldentest.Fill(t, s, goldentest.V2())
	all := slices.Concat([]shortener.Record{record("new")}, goldentest.V2(), goldentest.V1())
	for _, r := range all {
		useAsReleased(r)
	}
	goldentest.TestHolds(t, s, all)
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v1.sql")
	execute(t, url, "UPDATE links SET expires = 'infinity' WHERE code IN ('shared', 'revoked')")
	s := open(t, url, "links")
	goldentest.TestDamage(t, s)

	// A sweep goes by keep_until alone, and so nothing else can stop it.
	n, err := s.Sweep(t.Context(), endOfTime)
	require.NoError(t, err)
	require.Len(t, goldentest.V1(), n)
}
