// Package adaptersbench measures the adapters on real servers over loopback. Each
// server of links is set to keep every write through a crash.
package adaptersbench

import (
	"context"

	"github.com/sysalgo/sysalgo/bench/internal/links"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

// Suite holds the races. It has no bar, because most of each time is the engine's.
var Suite = measure.Suite{Name: "adapters", NoBar: true, Groups: []measure.Group{
	{Name: "redislimit", Run: redisLimit},
	{Name: "redis", Run: redisLinks},
	{Name: "postgres", Run: postgresLinks},
	{Name: "mongodb", Run: mongoLinks},
	{Name: "bbolt", Run: boltLinks},
}}

const bareName = "the bare driver"

var ctx = context.Background()

// fill has the writers make n links, and reports the space that they take.
// The sizes in docs/scaling.md are worked out from this figure.
func fill(s *measure.Session, engine string, store shortener.Store, n, writers int, usedBytes func() float64) (links.Service, []shortener.Link) {
	_, ours := links.Ours(store)
	all := ours.Fill(s, s.Size(n, 200), writers)
	made, urlBytes := float64(len(all)), 0
	for _, link := range all {
		urlBytes += len(link.URL)
	}
	s.Figure("Space/engine="+engine, "bytes a link", usedBytes()/made, measure.Others{"the URL alone": float64(urlBytes) / made})
	return ours, all
}

// raceStore sizes a store of n links, and then times it one call at a time.
func raceStore(s *measure.Session, engine string, store shortener.Store, n int, usedBytes func() float64, bare links.Service) {
	const writers = 64
	ours, all := fill(s, engine, store, n, writers, usedBytes)
	few, calls := bare.Fill(s, len(all)/100, writers), s.Size(20, 2)
	s.Race("Resolve/engine="+engine, ours.Resolving(all, calls), bare.Resolving(few, calls).ForScale())
	s.Race("Shorten/engine="+engine, ours.Shortening(calls, 1), bare.Shortening(calls, 1).ForScale())
}
