package mongostore

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
)

// A dump is a golden file: a collection in canonical Extended JSON.
type dump struct{ Indexes, Documents []bson.Raw }

// plant fills the test's collection from a golden file.
func plant(t *testing.T, name string) (*mongo.Database, dump) {
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	var d dump
	require.NoError(t, bson.UnmarshalExtJSON(file, true, &d))
	ctx, db := t.Context(), connect(t, exampletest.Address(t))
	require.NoError(t, db.Collection(t.Name()).Drop(ctx))
	require.NoError(t, db.RunCommand(ctx, bson.D{{Key: "createIndexes", Value: t.Name()}, {Key: "indexes", Value: d.Indexes}}).Err())
	_, err = db.Collection(t.Name()).InsertMany(ctx, d.Documents)
	require.NoError(t, err)
	return db, d
}

func TestGoldenV1(t *testing.T) {
	t.Parallel()
	db, _ := plant(t, "v1.json")
	linktest.TestV1(t, open(t, db))
}

func TestGoldenV2(t *testing.T) {
	t.Parallel()
	db, _ := plant(t, "v2.json")
	linktest.TestHolds(t, open(t, db), linktest.V2())
}

func TestWritesWhatIsGolden(t *testing.T) {
	t.Parallel()
	_, d := plant(t, "v2.json")
	for i, r := range linktest.V2() {
		require.Equal(t, d.Documents[i], marshal(t, encode(r)))
	}
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	db, _ := plant(t, "v1.json")
	s := open(t, db)
	_, err := s.links.UpdateMany(t.Context(), bson.M{"_id": bson.M{"$in": bson.A{"shared", "revoked"}}}, bson.M{"$unset": bson.M{"url": 1}})
	require.NoError(t, err)
	linktest.TestDamage(t, s)
}
