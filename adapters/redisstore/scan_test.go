package redisstore

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// list returns the codes that All yields, and calls midway after the first.
func list(t *testing.T, s *Store, midway func()) (codes []string, err error) {
	for r, err := range s.All(t.Context()) {
		if err != nil {
			return codes, err
		}
		if codes = append(codes, r.Code); len(codes) == 1 {
			midway()
		}
	}
	return codes, nil
}

func TestAllKeepsToItsPrefix(t *testing.T) {
	t.Parallel()
	client := redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	prefixes := []string{"a:", "a:b:", "ab:", "*:", "?:", "[a]:", `\a:`, ":"}
	for i, prefix := range prefixes {
		s := open(t, client, prefix)
		require.NoError(t, s.Create(t.Context(), record(fmt.Sprint(i))))
		_, err := s.Lease(t.Context(), 1)
		require.NoError(t, err)
	}
	for i, prefix := range prefixes {
		codes, err := list(t, open(t, client, prefix), func() {})
		require.NoError(t, err)
		require.Equal(t, []string{fmt.Sprint(i)}, codes, prefix)
	}
}

func TestAllNoticesARestart(t *testing.T) {
	t.Parallel()
	server := engine.Redis(t, engine.DurableRedis()...)
	s := open(t, redistest.Connect(t, server.Addr), "links:")
	require.NoError(t, s.Create(t.Context(), record("a")))
	_, err := list(t, s, server.Restart)
	require.ErrorContains(t, err, "a server restarted")
}

func TestAllNoticesMovingSlots(t *testing.T) {
	t.Parallel()
	ctx, cluster := t.Context(), engine.RedisCluster(t, engine.DurableRedis()...)
	s := open(t, redistest.Connect(t, cluster.Addrs...), "links:")
	require.NoError(t, s.Create(ctx, record("a")))
	from, to := redistest.Connect(t, cluster.Addrs[0]), redistest.Connect(t, cluster.Addrs[1])
	toID := to.Do(ctx, "cluster", "myid").Val()

	require.NoError(t, from.Do(ctx, "cluster", "setslot", 0, "migrating", toID).Err())
	_, err := list(t, s, func() {})
	require.ErrorContains(t, err, "slots are moving")
	require.NoError(t, from.Do(ctx, "cluster", "setslot", 0, "stable").Err())

	_, err = list(t, s, func() {
		require.NoError(t, to.Do(ctx, "cluster", "setslot", 0, "node", toID).Err())
		require.NoError(t, from.Do(ctx, "cluster", "setslot", 0, "node", toID).Err())
	})
	require.ErrorContains(t, err, "slots moved")
}
