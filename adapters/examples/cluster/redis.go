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
)

func (e *engines) openRedis(ctx context.Context, a address) (*redisstore.Store, error) {
	connect := connectRedis
	if strings.Contains(a.url, "master_name=") {
		connect = connectSentinel
	}
	client, err := connect(ctx, a)
	if parse, ok := errors.AsType[*url.Error](err); ok {
		err = parse.Err // the rest quotes the password
	}
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, func() { _ = client.Close() })
	if err := client.Ping(ctx).Err(); err != nil {
		return nil, err
	}
	if e.redis == nil {
		e.redis = client
	}
	return redisstore.New(client, "links:", e.options...)
}

// connectRedis asks the hosts in turn until one says whether it is part of a
// Cluster, and returns the client that suits.
func connectRedis(ctx context.Context, a address) (_ redis.UniversalClient, err error) {
	urls := a.eachHost()
	var client *redis.Client
	var info string
	for _, url := range urls {
		if client, info, err = connectNode(ctx, url, engineTimeout/time.Duration(len(urls))); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	clustered := strings.Contains(info, "cluster_enabled:1")
	if !clustered && len(urls) == 1 {
		return client, nil
	}
	_ = client.Close()
	if !clustered {
		return nil, errors.New("several hosts must be nodes of a Cluster, or Sentinels with ?master_name=NAME")
	}
	o, err := redis.ParseClusterURL(urls[0])
	if err != nil {
		return nil, err
	}
	o.Addrs, o.ClusterStateReloadInterval, o.ContextTimeoutEnabled = a.addrs(redisPort), reloadInterval, true
	limitSilence(&o.DialTimeout, &o.ReadTimeout)
	return redis.NewClusterClient(o), nil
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
	client := redis.NewClient(o)
	info, err := client.Info(ctx, "cluster").Result()
	if err != nil {
		_ = client.Close()
	}
	return client, info, err
}

func connectSentinel(_ context.Context, a address) (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(a.eachHost()[0])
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
