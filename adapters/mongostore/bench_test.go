package mongostore

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func BenchmarkGet(b *testing.B) {
	ctx, s := b.Context(), open(b, connect(b, engine.Mongo(b).URL))
	require.NoError(b, s.Create(ctx, golden))
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Get(ctx, "aB3")
			require.NoError(b, err)
		}
	})
	b.Run("impl=driver", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, s.links.FindOne(ctx, bson.D{{Key: "_id", Value: "aB3"}}).Err())
		}
	})
}
