package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func TestCrash(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) *engine.Group{
		"Redis":         func(t *testing.T) *engine.Group { return durableRedis(t).Alone() },
		"Redis Cluster": func(t *testing.T) *engine.Group { return engine.RedisCluster(t, engine.DurableRedis()...) },
		"PostgreSQL":    func(t *testing.T) *engine.Group { return engine.Postgres(t).Alone() },
		"ZooKeeper":     func(t *testing.T) *engine.Group { return engine.ZooKeeper(t).Alone() },
		"MongoDB": func(t *testing.T) *engine.Group {
			g := engine.Mongo(t).Alone()
			g.URL += "&w=1&journal=false" // the store overrules these
			return g
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sum := crash(t, start(t), false)
			require.Equal(t, totals{made: sum.made, revoked: sum.revoked, leased: sum.leased}, sum)
		})
	}
}

// The durable settings are needed, and the test can tell.
func TestCrashWithoutSaving(t *testing.T) {
	t.Parallel()
	sum := crash(t, engine.Redis(t).Alone(), true)
	require.Positive(t, sum.lost)
	require.Positive(t, sum.reissued)
}

// crash kills and restarts a whole engine, in the midst of its writes.
// Service must come back by itself.
func crash(t *testing.T, group *engine.Group, acceptLoss bool) (sum totals) {
	const steps = 8
	loads := newLoads(t, group.URL, acceptLoss)
	r := startLoads(t, loads)
	r.awaitService(t, steps)
	r.rush.Store(true) // so that the kill meets writes that are under way
	r.awaitService(t, 2)
	group.Kill()
	r.rush.Store(false)
	for _, l := range loads {
		l.requireOutage(t)
	}
	group.Revive()
	r.awaitService(t, steps)
	r.stop()
	for _, l := range loads {
		l.audit(t, &sum)
	}
	return sum
}
