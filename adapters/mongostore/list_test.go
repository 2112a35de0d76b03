package mongostore

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
)

func TestPageReadsNoMoreThanItsLength(t *testing.T) {
	t.Parallel()
	var sent bson.Raw
	monitor := &event.CommandMonitor{Started: func(_ context.Context, e *event.CommandStartedEvent) { sent = slices.Clone(e.Command) }}
	ctx, db := t.Context(), connect(t, exampletest.Address(t), options.Client().SetMonitor(monitor))
	require.NoError(t, db.Collection(t.Name()).Drop(ctx))
	s, r := open(t, db), golden
	var docs []bson.D
	for i := range 1000 { // all in one millisecond
		r.Code, r.Owner = fmt.Sprint(1000+i), []string{"", "ann"}[i%2]
		docs = append(docs, encode(r))
	}
	_, err := s.links.InsertMany(ctx, docs)
	require.NoError(t, err)

	r.Code = "1500"
	for _, owner := range []string{"", "ann"} {
		page, err := s.List(ctx, owner, r.Link, 10)
		require.NoError(t, err)
		require.Len(t, page, 10)
		var find bson.D
		for _, key := range []string{"find", "filter", "sort", "limit", "hint", "min", "max"} {
			find = append(find, bson.E{Key: key, Value: sent.Lookup(key)})
		}
		plan, err := db.RunCommand(ctx, bson.M{"explain": find}).Raw()
		require.NoError(t, err)
		require.InDelta(t, 10, plan.Lookup("executionStats", "totalKeysExamined").AsInt64(), 1)
		require.InDelta(t, 10, plan.Lookup("executionStats", "totalDocsExamined").AsInt64(), 1)
	}
}
