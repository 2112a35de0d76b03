package redisclient

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func TestCheck(t *testing.T) {
	addr := engine.Redis(t).Addr
	addrs, cache := []string{addr}, new(redis.ClientSideCacheConfig)
	for _, c := range []struct {
		client redis.UniversalClient
		want   string
	}{
		{redis.NewClient(&redis.Options{Addr: addr}), ""},
		{redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs}), ""},
		{redis.NewRing(&redis.RingOptions{Addrs: map[string]string{"a": addr}}), "a Ring"},
		{redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs, ReadOnly: true}), "replicas"},
		{redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs, RouteRandomly: true}), "replicas"},
		{redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs, RouteByLatency: true}), "replicas"},
		{redis.NewClient(&redis.Options{Addr: addr, ClientSideCacheConfig: cache}), "caches"},
		{redis.NewClient(&redis.Options{Addr: addr, ClientSideCache: redis.NewLocalCache(*cache)}), "caches"},
		{redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs, ClientSideCacheConfig: cache}), "caches"},
	} {
		if err := checkClient(t.Context(), c.client); c.want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, c.want)
		}
		require.NoError(t, c.client.Close())
	}
	for _, client := range []redis.UniversalClient{nil, (*redis.Client)(nil), (*redis.ClusterClient)(nil)} {
		require.EqualError(t, checkClient(t.Context(), client), "the client is nil")
	}
}
