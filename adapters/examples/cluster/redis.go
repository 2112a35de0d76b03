package main

import (
	"context"
	"errors"
	"fmt"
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
	replicaTimeout = time.Second // below silenceTimeout, or the driver gives up first
)

func (e *engines) openRedis(ctx context.Context, a address) (*redisstore.Store, error) {
	connect := connectRedis
	if a.has("master_name") {
		connect = connectSentinel
	}
	client, info, err := connect(ctx, a)
	if parse, ok := errors.AsType[*url.Error](err); ok {
		err = parse.Err // the rest quotes the password
	}
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, func() { _ = client.Close() })
	if e.redis == nil {
		e.redis = client
	}
	if !strings.Contains(info, "aof_enabled:1") || !strings.Contains(info, "maxmemory_policy:noeviction") {
		fmt.Fprintln(e.stderr, a, "can lose data: set appendonly yes, appendfsync always and maxmemory-policy noeviction.")
	}
	store, err := redisstore.New(client, "links:")
	if err != nil || e.replicas == 0 {
		return store, err
	}
	return store.WithReplicas(e.replicas, replicaTimeout)
}

// connectRedis asks the hosts in turn until one says whether it is part of a
// Cluster. It returns the client that suits, and that host's INFO.
func connectRedis(ctx context.Context, a address) (_ redis.UniversalClient, info string, err error) {
	urls := a.eachHost()
	var client *redis.Client
	for _, url := range urls {
		if client, info, err = connectNode(ctx, url, engineTimeout/time.Duration(len(urls))); err == nil {
			break
		}
	}
	if err != nil {
		return nil, "", err
	}
	clustered := strings.Contains(info, "cluster_enabled:1")
	if !clustered && len(urls) == 1 {
		return client, info, nil
	}
	_ = client.Close()
	if !clustered {
		return nil, "", errors.New("several hosts must be nodes of a Cluster, or Sentinels with ?master_name=NAME")
	}
	o, err := redis.ParseClusterURL(urls[0])
	if err != nil {
		return nil, "", err
	}
	o.Addrs, o.ClusterStateReloadInterval, o.ContextTimeoutEnabled = a.addrs(redisPort), reloadInterval, true
	limitSilence(&o.DialTimeout, &o.ReadTimeout)
	return redis.NewClusterClient(o), info, nil
}

func connectNode(ctx context.Context, url string, timeout time.Duration) (*redis.Client, string, error) {
	o, err := redis.ParseURL(url)
	if err != nil {
		return nil, "", err
	}
	o.ContextTimeoutEnabled = true
	limitSilence(&o.DialTimeout, &o.ReadTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return withInfo(ctx, redis.NewClient(o))
}

func connectSentinel(ctx context.Context, a address) (redis.UniversalClient, string, error) {
	o, err := redis.ParseFailoverURL(a.eachHost()[0])
	if err != nil {
		return nil, "", err
	}
	if o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly {
		return nil, "", errors.New("replicas lag, so links are read from the primary alone")
	}
	o.SentinelAddrs, o.ContextTimeoutEnabled = a.addrs(sentinelPort), true
	limitSilence(&o.DialTimeout, &o.ReadTimeout)
	return withInfo(ctx, redis.NewFailoverClient(o))
}

// withInfo returns the client and its server's INFO, or closes the client.
func withInfo(ctx context.Context, client *redis.Client) (*redis.Client, string, error) {
	info, err := client.Info(ctx).Result()
	if err != nil {
		_ = client.Close()
	}
	return client, info, err
}
