package adaptersbench

import (
	"errors"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

// sizeBolt sizes the embedded store on the same links as the engines. The
// shortener suite times it.
func sizeBolt(s *measure.Session) {
	urls := loadURLs(s)
	links := records(urls, s.Size(sampleLinks, 1000))
	size := func(links []shortener.Record) space {
		path := filepath.Join(s.TempDir(), "links.db")
		store, err := boltstore.Open(path)
		s.Check(err)
		s.Check(errors.Join(createAll(store, links, 1000), store.Close()))

		db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true})
		s.Check(err)
		defer db.Close()
		var used space
		s.Check(db.View(func(tx *bolt.Tx) error {
			return tx.ForEach(func(_ []byte, b *bolt.Bucket) error {
				stats := b.Stats()
				used.total += float64(stats.BranchAlloc + stats.LeafAlloc)
				return nil
			})
		}))
		return used
	}
	const note = "Disk: the pages of the tree, as writes in random order leave them. The file also has free pages."
	reportSize(s, "bbolt", note, links, size(links), size(links[:len(links)/10]))
}
