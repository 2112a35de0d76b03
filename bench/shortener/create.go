package shortenerbench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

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
	bare := func(commit func(func(*bolt.Tx) error) error) func() error {
		return func() error { return commit(put) }
	}
	// No write can share a commit with the same writer's next one.
	floor := func(writers, each int) measure.Entrant {
		return measure.Entrant{Name: "one commit for all writers", Role: measure.Floor, Run: func() uint64 {
			for range each {
				s.Check(db.Update(func(tx *bolt.Tx) (err error) {
					for i := 0; i < writers && err == nil; i++ {
						err = put(tx)
					}
					return err
				}))
			}
			return uint64(writers * each)
		}}
	}

	for _, c := range []struct {
		writers, each  int
		target, within float64
	}{{64, s.Size(8, 1), 8, 0}, {1, s.Size(32, 2), 0, 1.2}} {
		run := func(write func() error) func() uint64 {
			return func() uint64 {
				return together(s, c.writers, func(int) (made uint64, err error) {
					for ; err == nil && made < uint64(c.each); made++ {
						err = write()
					}
					return made, err
				})
			}
		}
		others := []measure.Entrant{
			{Name: "bbolt Update", Run: run(bare(db.Update)), Target: c.target, Within: c.within},
			{Name: "bbolt Batch", Run: run(bare(db.Batch))},
		}
		if c.writers > 1 {
			others = append(others, floor(c.writers, c.each))
		}
		s.Race(measure.Race{
			Name: fmt.Sprintf("Shorten/links=1M/writers=%d", c.writers),
			Note: "Every write is synced to disk, so the ratio depends on the disk. A shared commit saves syncs, but each link still dirties " +
				"about two scattered pages, and on a disk that syncs quickly those are most of the time. " +
				"The others only put a record: they check neither the URL nor that the code is free.",
			Ops:      c.writers * c.each,
			Headline: c.writers > 1,
			Ours:     measure.Entrant{Run: run(ours)},
			Others:   others,
		})
	}
}
