package main

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redisstore"
)

const (
	redisPort, sentinelPort = "6379", "26379"

	// The driver looks for a Cluster's new primaries once a minute, and a node
	// that hangs gives it no cause to look sooner.
	reloadInterval = time.Second

	replicaTimeout = time.Second // of -replicas; it must be below silenceTimeout
)

func (e *engines) openRedis(ctx context.Context, a address) (*redisstore.Store, error) {
	client, err := connectRedis(ctx, a)
	if parse, ok := errors.AsType[*url.Error](err); ok {
		err = parse.Err // the rest quotes the password
	}
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, func() { _ = client.Close() })
	if err := client.Ping(ctx).Err(); redis.HasErrorPrefix(err, "This instance has cluster support disabled") {
		return nil, errors.New("several hosts must be nodes of a Cluster, or Sentinels with ?master_name=NAME")
	} else if err != nil {
		return nil, err
	}
	if e.redis == nil {
		e.redis = client
	}
	store, err := redisstore.New(client, "links:", e.options...)
	if err != nil || e.replicas == 0 {
		return store, err
	}
	return store.WithReplicas(e.replicas, replicaTimeout)
}

// connectRedis returns the client that suits the URL. It asks a lone host whether
// it is part of a Cluster.
func connectRedis(ctx context.Context, a address) (redis.UniversalClient, error) {
	if strings.Contains(a.url, "master_name=") {
		return connectSentinel(a)
	}
	if strings.Contains(a.hosts, ",") {
		return connectCluster(a)
	}
	o, err := redis.ParseURL(a.url)
	if err != nil {
		return nil, err
	}
	o.ContextTimeoutEnabled = true
	limitSilence(&o.DialTimeout, &o.ReadTimeout)
	client := redis.NewClient(o)
	info, err := client.Info(ctx, "cluster").Result()
	if err == nil && !strings.Contains(info, "cluster_enabled:1") {
		return client, nil
	}
	if _ = client.Close(); err != nil {
		return nil, err
	}
	return connectCluster(a)
}

func connectCluster(a address) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(a.firstHost())
	if err != nil {
		return nil, err
	}
	o.Addrs, o.ClusterStateReloadInterval, o.ContextTimeoutEnabled = a.addrs(redisPort), reloadInterval, true
	limitSilence(&o.DialTimeout, &o.ReadTimeout)
	return redis.NewClusterClient(o), nil
}

func connectSentinel(a address) (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(a.firstHost())
	if err != nil {
		return nil, err
	}
	if o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly {
		return nil, errors.New("replicas lag, so links are read from the primary alone")
	}
	o.SentinelAddrs, o.ContextTimeoutEnabled = a.addrs(sentinelPort), true
	limitSilence(&o.DialTimeout, &o.ReadTimeout)
	return redis.NewFailoverClient(o), nil
}
