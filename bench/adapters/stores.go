package adaptersbench

import (
	"path/filepath"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	bolt "go.etcd.io/bbolt"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/adapters/mongostore"
	"github.com/sysalgo/sysalgo/adapters/pgstore"
	"github.com/sysalgo/sysalgo/adapters/redisstore"
	"github.com/sysalgo/sysalgo/bench/internal/links"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

// redisLinks counts the growth of the server's memory, less its buffers for clients and for its log.
func redisLinks(s *measure.Session) {
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(s, engine.DurableRedis()...).Addr, PoolSize: 64})
	s.Cleanup(func() { _ = client.Close() })
	used := func() float64 {
		info := measure.Must(client.InfoMap(ctx, "memory").Result())["Memory"]
		field := func(name string) float64 { return measure.Must(strconv.ParseFloat(info[name], 64)) }
		return field("used_memory") - field("mem_clients_normal") - field("mem_aof_buffer")
	}
	empty := used()
	raceStore(s, "Redis", measure.Must(redisstore.New(client, "links:")), 100_000, func() float64 { return used() - empty }, links.Bare(bareName,
		func(code, url string) error { return client.SetNX(ctx, code, url, time.Hour).Err() },
		func(code string) (string, error) { return client.Get(ctx, code).Result() }))
}

// postgresLinks counts the table and its indexes on disk.
func postgresLinks(s *measure.Session) {
	config := measure.Must(pgxpool.ParseConfig(engine.Postgres(s).URL))
	config.MaxConns = int32(s.Size(64, 2))
	pool := measure.Must(pgxpool.NewWithConfig(ctx, config))
	s.Cleanup(pool.Close)
	measure.Must(pool.Exec(ctx, "CREATE TABLE bare (code text PRIMARY KEY, url text)"))
	raceStore(s, "PostgreSQL", measure.Must(pgstore.New(ctx, pool, "links")), 100_000, func() (size float64) {
		s.Check(pool.QueryRow(ctx, "SELECT pg_total_relation_size('links')").Scan(&size))
		return size
	}, links.Bare(bareName, func(code, url string) error {
		_, err := pool.Exec(ctx, "INSERT INTO bare VALUES ($1, $2)", code, url)
		return err
	}, func(code string) (url string, err error) {
		err = pool.QueryRow(ctx, "SELECT url FROM bare WHERE code = $1", code).Scan(&url)
		return url, err
	}))
}

// mongoLinks counts the documents and their indexes on disk, compressed, after a checkpoint.
// It has fewer links than the others, because it takes several times as long to fill.
func mongoLinks(s *measure.Session) {
	client := measure.Must(mongo.Connect(options.Client().ApplyURI(engine.Mongo(s).URL + "&w=majority&readConcernLevel=majority")))
	s.Cleanup(func() { _ = client.Disconnect(ctx) })
	db, plain := client.Database("ours"), client.Database("bare").Collection("links")
	raceStore(s, "MongoDB", measure.Must(mongostore.New(ctx, db.Collection("links"))), 20_000, func() float64 {
		s.Check(client.Database("admin").RunCommand(ctx, bson.M{"fsync": 1}).Err())
		var stats struct {
			Total float64 `bson:"totalSize"`
			Free  float64 `bson:"totalFreeStorageSize"`
		}
		s.Check(db.RunCommand(ctx, bson.D{{Key: "dbStats", Value: 1}, {Key: "freeStorage", Value: 1}}).Decode(&stats))
		return stats.Total - stats.Free
	}, links.Bare(bareName, func(code, url string) error {
		_, err := plain.InsertOne(ctx, bson.M{"_id": code, "url": url})
		return err
	}, func(code string) (string, error) {
		var found struct{ URL string }
		err := plain.FindOne(ctx, bson.M{"_id": code}).Decode(&found)
		return found.URL, err
	}))
}

// boltLinks counts the pages of the file's trees, and not its free ones. The shortener suite times it.
func boltLinks(s *measure.Session) {
	path := filepath.Join(s.TempDir(), "links.db")
	store := measure.Must(boltstore.Open(path))
	fill(s, "bbolt", store, 100_000, 2000, func() (size float64) {
		s.Check(store.Close())
		db := measure.Must(bolt.Open(path, 0, &bolt.Options{ReadOnly: true}))
		defer db.Close()
		s.Check(db.View(func(tx *bolt.Tx) error {
			return tx.ForEach(func(_ []byte, b *bolt.Bucket) error {
				stats := b.Stats()
				size += float64(stats.BranchAlloc + stats.LeafAlloc)
				return nil
			})
		}))
		return size
	})
}
