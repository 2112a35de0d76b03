package redisstore

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

func waitFor(t *testing.T, s *Store, n int, timeout time.Duration) *Store {
	s, err := s.WithReplicas(n, timeout)
	require.NoError(t, err)
	return s
}

// patient and hasty change how long a store waits, and not for how many replicas.
func patient(s *Store) *Store { return within(*s, 50*time.Second) }
func hasty(s *Store) *Store   { return within(*s, time.Millisecond) }

func within(s Store, timeout time.Duration) *Store {
	s.writer.Timeout = timeout
	return &s
}

func awaitReplicas(t testing.TB, primary redis.UniversalClient, n int) {
	require.Eventually(t, func() bool {
		return strings.Count(primary.Info(t.Context(), "replication").Val(), "state=online") == n
	}, time.Minute, 10*time.Millisecond)
}

// replicated returns clients of a primary and of its n replicas.
func replicated(t testing.TB, n int) (primary redis.UniversalClient, replicas []redis.UniversalClient) {
	args := engine.DurableRedis()
	primary = redistest.Connect(t, engine.Redis(t, args...).Addr)
	for range n {
		replica := redistest.Connect(t, engine.Redis(t, args...).Addr)
		follow(t, replica, primary)
		replicas = append(replicas, replica)
	}
	awaitReplicas(t, primary, n)
	for _, replica := range replicas { // the primary calls it online while it still loads the data
		require.Eventually(t, func() bool {
			return strings.Contains(replica.Info(t.Context()).Val(), "master_link_status:up")
		}, time.Minute, 10*time.Millisecond)
	}
	return primary, replicas
}

func follow(t testing.TB, replica, primary redis.UniversalClient) {
	host, port, _ := strings.Cut(primary.(*redis.Client).Options().Addr, ":")
	require.NoError(t, replica.Do(t.Context(), "replicaof", host, port).Err())
}

func TestLaggingReplicaIsPromoted(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	primary, replicas := replicated(t, 2)
	lagging, s := replicas[0], open(t, primary, "links:")
	_, err := New(lagging, "links:", adapters.AcceptDataLoss)
	require.ErrorContains(t, err, "the server is a replica")
	a, b, both := record("a"), record("b"), waitFor(t, s, 2, 50*time.Second)
	require.NoError(t, both.Create(ctx, a))
	require.NoError(t, both.Create(ctx, b))
	require.ErrorIs(t, patient(s).Create(ctx, b), shortener.ErrExists)
	require.ErrorIs(t, patient(s).Swap(ctx, b.Revision+1, b), shortener.ErrConflict)

	// One replica hears no more, and the other is enough.
	require.NoError(t, lagging.Do(ctx, "replicaof", "no", "one").Err())
	awaitReplicas(t, primary, 1)
	require.NoError(t, patient(s).Create(ctx, record("c")))
	require.EqualValues(t, 1, replicas[1].Exists(ctx, "links:c").Val())
	require.ErrorContains(t, hasty(both).Create(ctx, record("d")), "of 2 replicas confirmed it")

	// The other leaves too, and Redis forgets that they came.
	require.NoError(t, replicas[1].Do(ctx, "replicaof", "no", "one").Err())
	awaitReplicas(t, primary, 0)
	require.NoError(t, primary.ConfigResetStat(ctx).Err())
	links := func(s *Store) *shortener.Shortener {
		links, err := shortener.New(s, shortener.Config{BaseURL: "https://sho.example"})
		require.NoError(t, err)
		return links
	}
	for _, s := range []*Store{hasty(s), hasty(open(t, primary, "links:"))} { // the second starts too late to see it
		require.ErrorContains(t, links(s).Revoke(ctx, "a"), "0 of 1 replicas confirmed it")
		_, err := s.Lease(ctx, 1)
		require.ErrorContains(t, err, "run SET sysalgo:replicas 0")
	}
	require.ErrorContains(t, hasty(s).Create(ctx, record("e")), "0 of 1 replicas confirmed it")

	require.NoError(t, links(open(t, primary, "links:", adapters.AcceptDataLoss)).Revoke(ctx, "b"))
	promoted := open(t, lagging, "links:")
	_, err = links(promoted).Resolve(ctx, "b")
	require.NoError(t, err, "without the wait, a revoked link works again")

	// The new primary takes writes by itself once it has a replica.
	require.ErrorContains(t, hasty(promoted).Create(ctx, record("f")), "0 of 1 replicas confirmed it")
	follow(t, replicas[1], lagging)
	require.NoError(t, patient(promoted).Create(ctx, record("g")))

	require.NoError(t, primary.Set(ctx, "sysalgo:replicas", 0, 0).Err())
	require.NoError(t, hasty(s).Create(ctx, record("h")), "the operator has retired the replicas")
}

func TestBackupIsNoReplicaButTheFirstReplicaIs(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	primary, _ := replicated(t, 0)
	backup, err := net.Dial("tcp", primary.(*redis.Client).Options().Addr)
	require.NoError(t, err)
	_, err = backup.Write([]byte("SYNC\r\n")) // as redis-cli --rdb does
	require.NoError(t, err)
	_, err = backup.Read(make([]byte, 1))
	require.NoError(t, errors.Join(err, backup.Close()))
	require.Eventually(t, func() bool {
		return strings.Contains(primary.Info(ctx).Val(), "connected_slaves:0")
	}, time.Minute, 10*time.Millisecond)
	s := patient(open(t, primary, "links:"))
	require.NoError(t, s.Create(ctx, record("alone")))

	replica, _ := replicated(t, 0)
	follow(t, replica, primary)
	awaitReplicas(t, primary, 1)
	require.NoError(t, s.Create(ctx, record("joined")), "the write that finds the replica")
	require.EqualValues(t, 1, replica.Exists(ctx, "links:joined").Val())
}

func TestReplicaLeftBeforeTheFirstStore(t *testing.T) {
	t.Parallel()
	primary, replicas := replicated(t, 1)
	require.NoError(t, replicas[0].Do(t.Context(), "replicaof", "no", "one").Err())
	awaitReplicas(t, primary, 0)
	for _, client := range []redis.UniversalClient{primary, replicas[0]} {
		require.ErrorContains(t, hasty(open(t, client, "links:")).Create(t.Context(), record("a")), "0 of 1 replicas confirmed it")
	}
}

func TestRefusesARedisThatLosesData(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	for _, c := range []struct{ setting, bad, good string }{
		{"appendfsync", "everysec", "always"},
		{"no-appendfsync-on-rewrite", "yes", "no"},
		{"maxmemory-policy", "volatile-lru", "noeviction"},
		{"appendonly", "no", "yes"},
	} {
		s := open(t, client, "links:")
		require.NoError(t, client.ConfigSet(ctx, c.setting, c.bad).Err())
		_, err := New(client, "refused:")
		require.ErrorIs(t, err, adapters.ErrNotDurable)
		require.ErrorContains(t, err, "set "+c.setting+" "+c.good+";")
		require.Empty(t, client.Keys(ctx, "refused:*").Val())

		require.NoError(t, client.ClientKillByFilter(ctx, "type", "normal", "skipme", "no").Err())
		require.ErrorIs(t, s.Create(ctx, record(c.setting)), adapters.ErrNotDurable, "after a reconnection")
		require.NoError(t, client.ConfigSet(ctx, c.setting, c.good).Err())
		require.NoError(t, s.Create(ctx, record(c.setting+"2")))
	}
}

func TestRedisWasDownAtTheStart(t *testing.T) {
	t.Parallel()
	server := engine.Redis(t)
	server.Kill()
	client := redistest.ConnectWith(t, redis.UniversalOptions{Addrs: []string{server.Addr}, MaxRetries: -1, DialerRetries: 1, PoolSize: 100})
	s := open(t, client, "links:")
	server.Restart()
	require.ErrorIs(t, s.Create(t.Context(), record("a")), adapters.ErrNotDurable)
	require.Zero(t, client.DBSize(t.Context()).Val())
}

func TestOrdinaryUser(t *testing.T) {
	t.Parallel()
	ctx, addrs := t.Context(), []string{engine.Redis(t, append(engine.DurableRedis(), "--rename-command", "CONFIG", "")...).Addr}
	admin := redistest.Connect(t, addrs...)
	require.NoError(t, open(t, admin, "links:").Create(ctx, record("a")))
	require.NoError(t, admin.Do(ctx, "acl", "setuser", "app", "on", ">secret", "~links:*", "+@all", "-@dangerous", "-client").Err())
	user := redistest.ConnectWith(t, redis.UniversalOptions{Addrs: addrs, Username: "app", Password: "secret"})
	_, err := New(user, "links:")
	require.ErrorContains(t, err, "let this user call INFO")
	require.NoError(t, admin.Do(ctx, "acl", "setuser", "app", "+info").Err())
	require.NoError(t, open(t, user, "links:").Create(ctx, record("b")))
}

func TestClusterWithReplicasOnIPv6(t *testing.T) {
	t.Parallel()
	if l, err := net.Listen("tcp", "[::1]:0"); err != nil || l.Close() != nil {
		t.Skip("the machine has no IPv6 loopback")
	}
	args := append(engine.DurableRedis(), "--bind", "127.0.0.1", "::1", "--cluster-announce-ip", "::1")
	ctx, group := t.Context(), engine.RedisClusterGroup(t, time.Minute, args...)
	cluster := redistest.Connect(t, group.Nodes[0].Addr, group.Nodes[1].Addr).(*redis.ClusterClient)
	s := patient(open(t, cluster, "{a}:"))
	from, err := cluster.MasterForKey(ctx, "a")
	require.NoError(t, err)
	to, err := cluster.MasterForKey(ctx, "b")
	require.NoError(t, err)
	setSlot := func(node *redis.Client, state string, other *redis.Client) {
		require.NoError(t, node.Do(ctx, "cluster", "setslot", from.ClusterKeySlot(ctx, "a").Val(), state, other.ClusterMyID(ctx).Val()).Err())
	}

	require.NoError(t, from.FlushAll(ctx).Err()) // it cannot give up a slot that holds keys
	setSlot(to, "importing", from)
	setSlot(from, "migrating", to)
	require.NoError(t, s.Create(ctx, record("asked")))
	setSlot(to, "node", to)
	setSlot(from, "node", to)
	require.NoError(t, s.Create(ctx, record("moved")))
	require.EqualValues(t, 2, to.Exists(ctx, "{a}:asked", "{a}:moved").Val())
	require.Contains(t, to.Options().Addr, "[::1]")

	// Only the first primary has two replicas, and the wait must go where the write went.
	two := waitFor(t, open(t, cluster, "{c}:"), 2, time.Millisecond)
	for i := range 20 {
		require.ErrorContains(t, two.Create(ctx, record(fmt.Sprint(i))), "of 2 replicas confirmed it")
	}

	late := open(t, cluster, "{a}:")
	var gone []any
	for i, replica := range group.Nodes[1:] {
		require.NoError(t, patient(late).Create(ctx, record(fmt.Sprint("left", i))), "one replica is enough")
		gone = append(gone, redistest.Connect(t, replica.Addr).Do(ctx, "cluster", "myid").Val())
		replica.Kill()
	}
	awaitReplicas(t, to, 0)
	late = open(t, cluster, "{a}:")
	require.ErrorContains(t, hasty(late).Create(ctx, record("lacks")), "of 1 replicas confirmed it within 1ms; if a node has gone for good, run CLUSTER FORGET")
	for _, id := range gone {
		require.NoError(t, to.Do(ctx, "cluster", "forget", id).Err())
	}
	require.NoError(t, patient(late).Create(ctx, record("retired")))

	require.NoError(t, from.ConfigSet(ctx, "appendonly", "no").Err())
	_, err = New(cluster, "{a}:")
	require.ErrorIs(t, err, adapters.ErrNotDurable, "every primary is checked")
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
	ctx, group := t.Context(), engine.RedisSentinelGroup(t, time.Minute, engine.DurableRedis()...)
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
