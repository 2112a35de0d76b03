package redisstore

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

func waitFor(t *testing.T, s *Store, n int, timeout time.Duration) *Store {
	s, err := s.WithReplicas(n, timeout)
	require.NoError(t, err)
	return s
}

func TestLaggingReplicaIsPromoted(t *testing.T) {
	t.Parallel()
	ctx, primary := t.Context(), engine.Redis(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := strings.Cut(primary.Addr, ":")
	client, replica := redistest.Connect(t, primary.Addr), redistest.Connect(t, engine.Redis(t, "--replicaof", host, port).Addr)
	plain := open(t, client, "links:")
	patient, hasty := waitFor(t, plain, 1, 50*time.Second), waitFor(t, plain, 1, time.Millisecond)
	a, b := record("a"), record("b")
	require.NoError(t, patient.Create(ctx, a))
	require.NoError(t, patient.Create(ctx, b))
	require.ErrorIs(t, patient.Create(ctx, b), shortener.ErrExists)
	require.ErrorIs(t, patient.Swap(ctx, b.Revision+1, b), shortener.ErrConflict)

	// The replica hears no more, and will be the primary.
	require.NoError(t, replica.Do(ctx, "replicaof", "no", "one").Err())
	require.Eventually(t, func() bool { return strings.Contains(client.Info(ctx, "replication").Val(), "connected_slaves:0") },
		time.Minute, 10*time.Millisecond)
	links := func(s *Store) *shortener.Shortener {
		links, err := shortener.New(s, shortener.Config{BaseURL: "https://sho.example"})
		require.NoError(t, err)
		return links
	}
	for range 2 {
		require.ErrorContains(t, links(hasty).Revoke(ctx, "a"), "0 of 1 replicas confirmed it")
	}
	require.ErrorContains(t, hasty.Create(ctx, record("c")), "0 of 1 replicas confirmed it")
	_, err := hasty.Lease(ctx, 1)
	require.ErrorContains(t, err, "0 of 1 replicas confirmed it")

	require.NoError(t, links(plain).Revoke(ctx, "b"))
	_, err = links(open(t, replica, "links:")).Resolve(ctx, "b")
	require.NoError(t, err, "without the wait, a revoked link works again")
}

func TestWaitingFollowsASlot(t *testing.T) {
	t.Parallel()
	ctx, group := t.Context(), engine.RedisClusterGroup(t, time.Minute)
	cluster := redistest.Connect(t, group.Nodes[0].Addr, group.Nodes[1].Addr).(*redis.ClusterClient)
	s := waitFor(t, open(t, cluster, "{a}:"), 1, 50*time.Second)
	from, err := cluster.MasterForKey(ctx, "a")
	require.NoError(t, err)
	to, err := cluster.MasterForKey(ctx, "b")
	require.NoError(t, err)
	setSlot := func(node *redis.Client, state string, other *redis.Client) {
		require.NoError(t, node.Do(ctx, "cluster", "setslot", from.ClusterKeySlot(ctx, "a").Val(), state, other.ClusterMyID(ctx).Val()).Err())
	}

	setSlot(to, "importing", from)
	setSlot(from, "migrating", to)
	require.NoError(t, s.Create(ctx, record("asked")))
	setSlot(to, "node", to)
	setSlot(from, "node", to)
	require.NoError(t, s.Create(ctx, record("moved")))
	require.EqualValues(t, 2, to.Exists(ctx, "{a}:asked", "{a}:moved").Val())

	// Only the first primary has two replicas, and the wait must go where the write went.
	two := waitFor(t, open(t, cluster, "{c}:"), 2, time.Millisecond)
	for i := range 20 {
		require.ErrorContains(t, two.Create(ctx, record(fmt.Sprint(i))), "of 2 replicas confirmed it")
	}
}

func TestWithReplicasRefuses(t *testing.T) {
	t.Parallel()
	s := open(t, redistest.Shared(t), "links:")
	for n, timeout := range map[int]time.Duration{0: time.Second, -1: time.Second, 1: time.Microsecond} {
		_, err := s.WithReplicas(n, timeout)
		require.ErrorContains(t, err, "the least is 1ms for 1")
	}
}

func TestSentinel(t *testing.T) {
	t.Parallel()
	ctx, group := t.Context(), engine.RedisSentinelGroup(t, time.Minute)
	hosts, _, _ := strings.Cut(strings.TrimPrefix(group.URL, "redis://"), "?")
	options := redis.UniversalOptions{Addrs: strings.Split(hosts, ","), MasterName: engine.SentinelName}
	client := redistest.ConnectWith(t, options)
	s := open(t, client, "links:")
	_, err := s.Get(ctx, "a")
	require.ErrorIs(t, err, shortener.ErrNotFound)

	options.ReadOnly = true // which becomes ReplicaOnly
	for _, options.Protocol = range []int{2, 3} {
		_, err = New(redistest.ConnectWith(t, options), "links:")
		require.ErrorContains(t, err, "turn off ReplicaOnly")
	}

	// A primary that has been demoted is as likely to lack a link.
	host, port, _ := strings.Cut(group.Nodes[1].Addr, ":")
	require.NoError(t, client.Do(ctx, "replicaof", host, port).Err())
	_, err = s.Get(ctx, "a")
	require.ErrorContains(t, err, "READONLY")
}
