// Package redisclient says which go-redis clients an adapter can trust.
package redisclient

import (
	"errors"
	"reflect"

	"github.com/redis/go-redis/v9"
)

// Check returns an error if the client is nil, or is of a kind that can miss
// a write that another client has made.
func Check(client redis.UniversalClient) error {
	if v := reflect.ValueOf(client); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the client is nil")
	}
	switch c := client.(type) {
	case *redis.Ring:
		return errors.New("the client is a Ring, which looks elsewhere for a dead shard's keys and finds them missing")
	case *redis.Client:
		return checkCache(c.Options())
	case *redis.ClusterClient:
		if c.Options().ReadOnly {
			return errors.New("the client reads from replicas, which lag: turn off ReadOnly, RouteByLatency and RouteRandomly")
		}
		return checkCache(c.Options())
	}
	return nil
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
