package main

import (
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

// BenchmarkReplicaWait makes links on an engine that has no replica and on one
// that has, turn about, and reports the median time of each.
func BenchmarkReplicaWait(b *testing.B) {
	const timeout = 10 * time.Second
	b.Run("engine=Redis", func(b *testing.B) {
		timeWrites(b, engine.Redis(b, engine.DurableRedis()...), redisSentinel(b, timeout))
	})
	b.Run("engine=PostgreSQL", func(b *testing.B) { timeWrites(b, engine.Postgres(b), engine.PostgresGroup(b)) })
	b.Run("engine=MongoDB", func(b *testing.B) { timeWrites(b, engine.Mongo(b), engine.MongoGroup(b, timeout)) })
}

func timeWrites(b *testing.B, alone *engine.Server, replicated *engine.Group) {
	e := engines{stderr: io.Discard}
	defer e.close()
	var links [2]*shortener.Shortener
	for i, url := range []string{alone.URL, replicated.URL} {
		shards, err := openShards(b.Context(), &e, "-store", []string{url})
		require.NoError(b, err)
		links[i], err = shortener.New(shards[0].Store, shortener.Config{BaseURL: "https://sho.example"})
		require.NoError(b, err)
	}
	var times [2][]time.Duration
	for b.Loop() {
		for i := range links {
			began := time.Now()
			_, err := links[i].Shorten(b.Context(), shortener.Request{URL: "https://go.dev/doc/"})
			times[i] = append(times[i], time.Since(began))
			require.NoError(b, err)
		}
	}
	for i, unit := range []string{"µs-alone", "µs-replicated"} {
		slices.Sort(times[i])
		b.ReportMetric(float64(times[i][len(times[i])/2].Microseconds()), unit)
	}
}
