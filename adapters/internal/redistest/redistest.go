// Package redistest holds the set-up that the tests of the Redis adapters share.
package redistest

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// Main runs the tests, with a durable server at $REDIS_URL for the Examples.
func Main(m *testing.M) {
	logging.Disable()                     // the driver logs every dial that fails
	redisclient.CheckInterval = time.Hour // so that round trips can be counted
	exampletest.Main(m, "REDIS_URL", func(t engine.T) string { return engine.Redis(t, engine.DurableRedis()...).URL })
}

// Shared returns a client of the server that Main started.
func Shared(t testing.TB) redis.UniversalClient {
	return Connect(t, strings.TrimPrefix(exampletest.Address(t), "redis://"))
}

// Connect returns a client of one server, or of a Cluster if given several.
func Connect(t testing.TB, addrs ...string) redis.UniversalClient {
	return ConnectWith(t, redis.UniversalOptions{Addrs: addrs})
}

// ConnectWith returns a client that is closed when the test ends. It waits long
// for a reply, so that a busy machine does not make it send a write twice.
func ConnectWith(t testing.TB, options redis.UniversalOptions) redis.UniversalClient {
	options.ContextTimeoutEnabled = true
	options.ReadTimeout, options.WriteTimeout = time.Minute, time.Minute
	client := redis.NewUniversalClient(&options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// OnBoth runs a test on one durable server and on a durable Cluster.
func OnBoth(t *testing.T, test func(*testing.T, *engine.Group)) {
	t.Parallel()
	t.Run("Single", func(t *testing.T) {
		t.Parallel()
		test(t, engine.Redis(t, engine.DurableRedis()...).Alone())
	})
	t.Run("Cluster", func(t *testing.T) {
		t.Parallel()
		test(t, engine.RedisCluster(t, engine.DurableRedis()...))
	})
}
