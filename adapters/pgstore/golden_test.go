package pgstore

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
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
	linktest.TestV1(t, open(t, url, "links"))
}

func TestGoldenV2(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v2.sql")
	linktest.TestHolds(t, open(t, url, "links"), linktest.V2())
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	_, url := plant(t, "v1.sql")
	execute(t, url, "UPDATE links SET expires = 'infinity' WHERE code IN ('shared', 'revoked')")
	s := open(t, url, "links")
	linktest.TestDamage(t, s)

	// A sweep goes by keep_until alone, and so nothing else can stop it.
	n, err := s.Sweep(t.Context(), endOfTime)
	require.NoError(t, err)
	require.Len(t, linktest.V1(), n)
}
