// Package redisclient says which go-redis clients and which servers an adapter
// can trust, and sends the writes that must last.
package redisclient

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/redis/go-redis/v9"
)

// checkClient returns an error if the client is nil, or can miss a write that
// another client has made. It accepts a client that gets no answer.
func checkClient(ctx context.Context, client redis.UniversalClient) error {
	if v := reflect.ValueOf(client); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the client is nil")
	}
	switch c := client.(type) {
	case *redis.Ring:
		return errors.New("the client is a Ring, which looks elsewhere for a dead shard's keys and finds them missing")
	case *redis.Client:
		if leadsToReplica(ctx, c) {
			return errors.New("the server is a replica, which lags: connect to its primary, or turn off ReplicaOnly")
		}
		return checkCache(c.Options())
	case *redis.ClusterClient:
		if c.Options().ReadOnly {
			return errors.New("the client reads from replicas, which lag: turn off ReadOnly, RouteByLatency and RouteRandomly")
		}
		return checkCache(c.Options())
	}
	return nil
}

// leadsToReplica asks the server, since the driver keeps ReplicaOnly to itself.
// Unlike ROLE and INFO, HELLO is open to every user.
func leadsToReplica(ctx context.Context, client *redis.Client) bool {
	switch hello := client.Do(ctx, "hello").Val().(type) {
	case map[any]any:
		return hello["role"] == "replica"
	case []any: // in version 2 of the protocol
		return slices.Contains(hello, any("replica"))
	}
	return false
}

// checkCache finds the fields by name. The driver calls them experimental, and
// a release that drops one must not stop a program from compiling.
func checkCache[O redis.Options | redis.ClusterOptions](options *O) error {
	for _, name := range []string{"ClientSideCacheConfig", "ClientSideCache"} {
		if field := reflect.ValueOf(*options).FieldByName(name); field.IsValid() && !field.IsZero() {
			return errors.New("the client caches replies, which go stale: turn off " + name)
		}
	}
	return nil
}
