package shortenerbench

import (
	"path/filepath"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/bench/internal/links"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

var bucket = []byte("links")

func openStore(s *measure.Session) *boltstore.Store {
	store := measure.Must(boltstore.Open(filepath.Join(s.TempDir(), "links.db")))
	s.Cleanup(func() { _ = store.Close() })
	return store
}

// openBare returns a database that maps the code of each link to its URL.
func openBare(s *measure.Session, all []shortener.Link) *bolt.DB {
	options := &bolt.Options{NoFreelistSync: true, FreelistType: bolt.FreelistMapType, NoStatistics: true} // as boltstore has
	db := measure.Must(bolt.Open(filepath.Join(s.TempDir(), "bare.db"), 0o600, options))
	s.Cleanup(func() { _ = db.Close() })
	// A large transaction is quick only if its keys are in order.
	s.Check(db.Update(func(tx *bolt.Tx) error {
		b := measure.Must(tx.CreateBucket(bucket))
		b.FillPercent = 0.7 // about as random writes leave the pages
		for _, link := range slices.SortedFunc(slices.Values(all), func(a, b shortener.Link) int { return strings.Compare(a.Code, b.Code) }) {
			s.Check(b.Put([]byte(link.Code), []byte(link.URL)))
		}
		return nil
	}))
	return db
}

// bare makes each link in a call of commit, which is the database's Update or its Batch.
func bare(name string, db *bolt.DB, commit func(func(*bolt.Tx) error) error) links.Service {
	return links.Bare(name+" (only stores the URL)", func(code, url string) error {
		return commit(func(tx *bolt.Tx) error { return tx.Bucket(bucket).Put([]byte(code), []byte(url)) })
	}, func(code string) (url string, err error) {
		err = db.View(func(tx *bolt.Tx) error {
			url = string(tx.Bucket(bucket).Get([]byte(code)))
			return nil
		})
		return url, err
	})
}

// file races on a store of 200,000 links. Every write waits for the disk.
func file(s *measure.Session) {
	const writers = 2000
	n, reads := s.Size(200_000, 200), s.Size(10_000, 100)
	short, ours := links.Ours(openStore(s))
	all := ours.Fill(s, n, writers)
	db := openBare(s, all)
	update, batch := bare("bbolt Update", db, db.Update), bare("bbolt Batch", db, db.Batch)

	raceRedirects(s, short, update, all)
	s.Race("Resolve/links=200k", ours.Resolving(all, reads), update.Resolving(all, reads).Named("bbolt View (checks nothing)"))
	_, tenth := links.Ours(openStore(s))
	s.Growth("Resolve", ours.Resolving(all, reads).Named("200k links"), tenth.Resolving(tenth.Fill(s, n/10, writers), reads).Named("20k links"))

	one, many := s.Size(50, 2), s.Size(256, 64)
	s.Race("Shorten/writers=1", ours.Shortening(one, 1), update.Shortening(one, 1)) // Batch would wait 10 ms for company
	s.Race("Shorten/writers=64", ours.Shortening(many, 64), batch.Shortening(many, 64), update.Shortening(many, 64).Named("a commit each").ForScale())
}
