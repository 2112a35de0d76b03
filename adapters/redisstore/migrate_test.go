package redisstore

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

// storeUnindexed stores n links with no owner and no entry, and returns them newest first.
func storeUnindexed(t testing.TB, s *Store, n int) []shortener.Record {
	ctx, pipe, links := t.Context(), s.client.Pipeline(), make([]shortener.Record, n)
	r := record("")
	for i := range links {
		r.Code, r.Created = fmt.Sprint(i), r.Created.Add(-time.Millisecond)
		value, err := encode(r)
		require.NoError(t, err)
		pipe.Set(ctx, s.prefix+r.Code, value, 0)
		links[i] = r
	}
	pipe.Del(ctx, s.prefix+progressKey)
	_, err := pipe.Exec(ctx)
	require.NoError(t, err)
	return links
}

// An interrupter is a client hook that cancels a context at the second page of GETs.
type interrupter struct {
	fuse
	pages  int
	cancel func()
}

func (h *interrupter) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }

func (h *interrupter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if cmds[0].Name() == "get" {
			if h.pages++; h.pages == 2 {
				h.cancel()
			}
		}
		return next(ctx, cmds)
	}
}

func TestMigrationResumes(t *testing.T) {
	redistest.OnBoth(t, func(t *testing.T, g *engine.Group) {
		addrs := g.Addrs
		client := redistest.Connect(t, addrs...)
		s := open(t, client, "links:")
		links := storeUnindexed(t, s, 6*pageSize)
		var h interrupter
		client.AddHook(&h)
		calls := 0
		for ; !client.HExists(t.Context(), "links:#indexed", doneField).Val(); calls++ {
			require.Less(t, calls, 30, "each call indexes a page")
			ctx, cancel := context.WithCancel(t.Context())
			h.pages, h.cancel = 0, cancel
			_, err := s.List(ctx, "", shortener.Link{}, 1)
			require.ErrorIs(t, err, context.Canceled)
		}
		require.Greater(t, calls, 3)
		requireListed(t, s, "", links...)
	})
}
