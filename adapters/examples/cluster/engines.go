package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/adapters/mongostore"
	"github.com/sysalgo/sysalgo/adapters/pgstore"
	"github.com/sysalgo/sysalgo/adapters/redisstore"
	"github.com/sysalgo/sysalgo/adapters/zklease"
	"github.com/sysalgo/sysalgo/shortener"
)

const engineTimeout = 10 * time.Second

// engines holds the connections that have been opened.
type engines struct {
	stderr  io.Writer
	closers []func()
	redis   redis.UniversalClient // the first Redis, if there is one
}

func (e *engines) close() {
	for _, f := range slices.Backward(e.closers) {
		f()
	}
}

func (e *engines) openStore(ctx context.Context, a address) (shortener.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	switch a.scheme {
	case "redis", "rediss":
		return e.openRedis(ctx, a)
	case "postgres", "postgresql":
		return e.openPostgres(ctx, a)
	case "mongodb", "mongodb+srv":
		return e.openMongo(ctx, a)
	}
	return nil, errors.New("links are kept in redis://, postgres:// or mongodb://")
}

func (e *engines) openLeaser(ctx context.Context, a address) (shortener.Leaser, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	switch a.scheme {
	case "redis", "rediss":
		return e.openRedis(ctx, a)
	case "postgres", "postgresql":
		return e.openPostgres(ctx, a)
	case "zk":
		return e.openZooKeeper(a)
	}
	return nil, errors.New("a counter is kept in zk://, redis:// or postgres://")
}

func (e *engines) openRedis(ctx context.Context, a address) (*redisstore.Store, error) {
	client, err := e.connectRedis(ctx, a)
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
	return redisstore.New(client, "links:")
}

// connectRedis asks the server whether it is part of a Cluster, and returns
// the client that suits. It warns of settings that lose data.
func (e *engines) connectRedis(ctx context.Context, a address) (redis.UniversalClient, error) {
	one, err := redis.ParseURL(a.url)
	if err != nil {
		return nil, err
	}
	one.ContextTimeoutEnabled = true
	client := redis.NewClient(one)
	info, err := client.Info(ctx).Result()
	if err == nil && (!strings.Contains(info, "aof_enabled:1") || !strings.Contains(info, "maxmemory_policy:noeviction")) {
		fmt.Fprintln(e.stderr, a, "can lose data: set appendonly yes, appendfsync always and maxmemory-policy noeviction.")
	}
	if err == nil && !strings.Contains(info, "cluster_enabled:1") {
		return client, nil
	}
	if err := cmp.Or(err, client.Close()); err != nil {
		return nil, err
	}
	many, err := redis.ParseClusterURL(a.url)
	if err != nil {
		return nil, err
	}
	many.ContextTimeoutEnabled = true
	return redis.NewClusterClient(many), nil
}

func (e *engines) openPostgres(ctx context.Context, a address) (*pgstore.Store, error) {
	pool, err := pgxpool.New(context.WithoutCancel(ctx), a.url) // it fills in the background
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, pool.Close)
	return pgstore.New(ctx, pool, "links")
}

func (e *engines) openMongo(ctx context.Context, a address) (*mongostore.Store, error) {
	client, err := mongo.Connect(options.Client().SetTimeout(engineTimeout).ApplyURI(a.url))
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = client.Disconnect(ctx)
	})
	return mongostore.New(ctx, client.Database(cmp.Or(a.path, "shortener")).Collection("links"))
}

// openZooKeeper does not wait for a connection: links are made without one.
func (e *engines) openZooKeeper(a address) (*zklease.Leaser, error) {
	conn, _, err := zk.Connect(strings.Split(a.hosts, ","), engineTimeout, zk.WithLogInfo(false))
	if err != nil {
		return nil, fmt.Errorf("finding ZooKeeper: %w", err)
	}
	e.closers = append(e.closers, conn.Close)
	return zklease.New(conn, "/"+cmp.Or(a.path, "links/counter"))
}
