package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/mongostore"
	"github.com/sysalgo/sysalgo/shortener"
)

// engineTimeout is how long an engine has to open. Only tests change it.
var engineTimeout = 10 * time.Second

// silenceTimeout is how long one host may say nothing. It leaves a request,
// which has five seconds, the time to try another.
const silenceTimeout = 2 * time.Second

// engines holds the connections that have been opened.
type engines struct {
	stderr   io.Writer
	options  []adapters.Option // for every store
	replicas int               // that each write to Redis waits for; 0 leaves it to the store
	closers  []func()
	redis    redis.UniversalClient // the first Redis, if there is one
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

// limitSilence sets each timeout that the URL has not.
func limitSilence(timeouts ...*time.Duration) {
	for _, timeout := range timeouts {
		*timeout = cmp.Or(*timeout, silenceTimeout)
	}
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
	return mongostore.New(ctx, client.Database(cmp.Or(a.path, "shortener")).Collection("links"), e.options...)
}
