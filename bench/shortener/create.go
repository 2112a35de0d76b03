package shortenerbench

import (
	"context"
	"math/rand/v2"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

// roundLinks is about how many of these links boltstore logs before it begins
// to file them. Until it has had that many, a create does only part of its work.
const roundLinks = 18_000

// writers returns a Run in which each of n goroutines writes so many times.
func writers(s *measure.Session, n, each int, write func() error) func() uint64 {
	return func() uint64 {
		return together(s, n, func(int) (made uint64, err error) {
			for ; err == nil && made < uint64(each); made++ {
				err = write()
			}
			return made, err
		})
	}
}

func create(s *measure.Session) {
	n := s.Size(1_000_000, 1000)
	links := newFile(s, n).open(s)
	db := newFile(s, n).openBare(s)

	const url = urlStart + "0000000"
	ours := func() error {
		_, err := links.Shorten(context.Background(), shortener.Request{URL: url})
		return err
	}
	put := func(tx *bolt.Tx) error {
		code := base62(rand.Uint64N(codeSpace))
		return tx.Bucket(linksBucket).Put([]byte(code), value(code, url, time.Now()))
	}
	update := func() error { return db.Update(put) }
	batch := func() error { return db.Batch(put) }
	const note = "Every write is synced to disk, so the ratio depends on the disk. Ours also lists the link by owner, " +
		"and is timed while it files its log as fast as it adds to it."
	const lesser = "only puts a record"

	round := writers(s, 64, s.Size(roundLinks/64, 1), ours)
	round()

	each := s.Size(8, 1)
	grouped := func() uint64 {
		for range each {
			s.Check(db.Update(func(tx *bolt.Tx) (err error) {
				for i := 0; i < 64 && err == nil; i++ {
					err = put(tx)
				}
				return err
			}))
		}
		return uint64(64 * each)
	}
	s.Race(measure.Race{
		Name: "Shorten/links=1M/writers=64", Note: note, Ops: 64 * each, Headline: true,
		Lost: "Ours also checks each URL and code, lists the link, and wakes 64 goroutines.",
		Ours: measure.Entrant{Run: writers(s, 64, each, ours)},
		Others: []measure.Entrant{
			{Name: "bbolt Update", Lesser: lesser, Run: writers(s, 64, each, update), Target: 8},
			{Name: "bbolt Batch", Lesser: lesser, Run: writers(s, 64, each, batch)},
			{Name: "bbolt, 64 to a commit", Lesser: "only puts records, from one goroutine", Run: grouped},
		},
	})
	mean := func(run func() uint64) float64 {
		start := time.Now()
		made := run()
		return time.Since(start).Seconds() * 1e6 / float64(made)
	}
	s.Figure(measure.Figure{
		Name: "Shorten/links=1M/writers=64/mean", Unit: "µs a link", Ours: mean(round),
		Note:   "One run of 18,000 links. It includes the long commit that cuts the log back, which a median leaves out.",
		Others: []measure.Value{{Name: "bbolt Update", Value: mean(writers(s, 64, 2*each, update))}},
	})

	each = s.Size(300, 2) // enough for a step of filing in every run
	s.Race(measure.Race{
		Name: "Shorten/links=1M/writers=1", Note: note + " Batch is left out, since it waits 10 ms for company.", Ops: each, Brief: true,
		Lost:   "Both wait for two syncs. Ours also checks the URL, the code and the file, and writes the record to its log as well as its place.",
		Ours:   measure.Entrant{Run: writers(s, 1, each, ours)},
		Others: []measure.Entrant{{Name: "bbolt Update", Lesser: lesser, Run: writers(s, 1, each, update), Within: 1.2}},
	})
}
