package mongostore

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
	"github.com/sysalgo/sysalgo/shortener"
)

var golden = shortener.Record{
	Link: shortener.Link{
		Code:    "aB3",
		URL:     "https://go.dev/",
		Created: time.UnixMilli(0).UTC(),
		Expires: time.UnixMilli(1_700_000_000_123).UTC(),
	},
	Revision:  1<<64 - 2,
	Revoked:   true,
	KeepUntil: time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC),
}

var goldenDocument = bson.D{
	{Key: "_id", Value: "aB3"},
	{Key: "url", Value: "https://go.dev/"},
	{Key: "created", Value: bson.DateTime(0)},
	{Key: "expires", Value: bson.DateTime(1_700_000_000_123)},
	{Key: "keepUntil", Value: bson.DateTime(253_402_300_799_999)},
	{Key: "revision", Value: int64(-2)},
	{Key: "shared", Value: false},
	{Key: "revoked", Value: true},
}

func marshal(tb testing.TB, v bson.D) bson.Raw {
	doc, err := bson.Marshal(v)
	require.NoError(tb, err)
	return doc
}

func TestGoldenDocument(t *testing.T) {
	for _, doc := range []bson.D{goldenDocument, encode(golden)} {
		r, err := decode(marshal(t, doc))
		require.NoError(t, err)
		require.Equal(t, golden, r)
	}
}

func TestEveryFieldIsNeeded(t *testing.T) {
	for _, whole := range []bson.D{goldenDocument, encode(linktest.V2()[2])} {
		for i, field := range whole {
			doc := slices.Clone(whole)
			doc[i].Value = 1.5
			damaged := []bson.D{doc, slices.Concat(doc[:i], doc[i+1:])}
			if field.Key == "owner" {
				damaged = damaged[:1] // a link need have none
			}
			for _, doc := range damaged {
				_, err := decode(marshal(t, doc))
				require.ErrorContains(t, err, "the field "+strings.TrimSuffix(field.Key, "2")+" of")
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(marshal(f, goldenDocument)))
	f.Add([]byte(marshal(f, encode(linktest.V2()[2]))))
	f.Fuzz(func(t *testing.T, doc []byte) {
		if r, err := decode(doc); err == nil {
			again, err := decode(marshal(t, encode(r)))
			require.NoError(t, err)
			require.Equal(t, r, again)
		}
	})
}
