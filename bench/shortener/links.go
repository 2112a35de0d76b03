package shortenerbench

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"hash/maphash"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

const (
	alphabet  = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	codeSpace = 3_521_614_606_208 // 62^7

	// A link's URL is this and its code: 75 bytes.
	urlStart = "https://www.example.com/articles/2026/what-makes-a-link-short?ref=id"
)

var (
	linksBucket = []byte("links")
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
)

func base62(n uint64) string {
	var code [7]byte
	for i := 6; i >= 0; i-- {
		code[i], n = alphabet[n%62], n/62
	}
	return string(code[:])
}

// A file is a boltstore of n links, whose codes are spread over the whole space.
type file struct {
	path string
	n    int
}

// code returns the i'th code in order.
func (f file) code(i int) string {
	gap := codeSpace / uint64(f.n)
	return base62(uint64(i)*gap + uint64(i)*0x9e3779b97f4a7c15>>20%gap)
}

// draw fills codes with codes of the file, chosen evenly.
func (f file) draw(rng *rand.Rand, codes []string) {
	for i := range codes {
		codes[i] = f.code(rng.IntN(f.n))
	}
}

// newFile returns a file whose URLs all have one length.
func newFile(s *measure.Session, n int) file {
	return newFileOf(s, n, func(code string) string { return urlStart + code })
}

// publicURLs returns a function that gives each code one of the public list's
// URLs, as a Shortener stores it. Without the data, they are generated.
func publicURLs(s *measure.Session) func(code string) string {
	path, ok := dataset.Path("urls/real.txt")
	if !ok {
		return func(code string) string { return urlStart + code }
	}
	data, err := os.ReadFile(path)
	s.Check(err)
	var urls []string
	cleaner := shortenerOn(s, shortener.NewMemoryStore())
	for line := range strings.Lines(string(data)) {
		link, err := cleaner.Shorten(context.Background(), shortener.Request{URL: line})
		s.Check(err)
		urls = append(urls, link.URL)
	}
	seed := maphash.MakeSeed()
	return func(code string) string { return urls[maphash.String(seed, code)%uint64(len(urls))] }
}

// newFileOf writes the records with bbolt, in order and in large commits, because
// ten million durable writes would take many minutes. Pages are left 70% full,
// about as random writes leave them.
func newFileOf(s *measure.Session, n int, url func(code string) string) file {
	f := file{filepath.Join(s.TempDir(), "links.db"), n}
	store, err := boltstore.Open(f.path)
	s.Check(err)
	s.Check(store.Close())

	db, err := bolt.Open(f.path, 0, &bolt.Options{NoSync: true, NoGrowSync: true})
	s.Check(err)
	now := time.Now()
	for i := 0; i < n; {
		s.Check(db.Update(func(tx *bolt.Tx) error {
			links := tx.Bucket(linksBucket)
			links.FillPercent = 0.7
			for end := min(n, i+20_000); i < end; i++ {
				code := f.code(i)
				if err := links.Put([]byte(code), value(code, url(code), now)); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	s.Check(db.Sync())
	s.Check(db.Close())
	return f
}

// value returns a record as docs/formats.md specifies it.
func value(code, url string, now time.Time) []byte {
	const year = 365 * 24 * 3600 * 1000
	v, ms := make([]byte, 0, 37+len(url)), uint64(now.UnixMilli())
	for _, field := range []uint64{1, ms, ms + 5*year, ms + 6*year} {
		v = binary.LittleEndian.AppendUint64(v, field)
	}
	v = append(append(v, 0), url...)
	return binary.LittleEndian.AppendUint32(v, crc32.Update(crc32.Checksum([]byte(code), castagnoli), castagnoli, v))
}

func urlIn(value []byte) string { return string(value[33 : len(value)-4]) }

func (f file) open(s *measure.Session) *shortener.Shortener { return shortenerOn(s, f.openStore(s)) }

func (f file) openStore(s *measure.Session) *boltstore.Store {
	store, err := boltstore.Open(f.path)
	s.Check(err)
	s.Cleanup(func() { _ = store.Close() })
	for _, err := range store.All(context.Background()) { // so that every page is mapped
		s.Check(err)
	}
	return store
}

func shortenerOn(s *measure.Session, store shortener.Store) *shortener.Shortener {
	links, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
	s.Check(err)
	return links
}

// openBare opens the file with bbolt alone, with the options that boltstore uses.
func (f file) openBare(s *measure.Session) *bolt.DB {
	db, err := bolt.Open(f.path, 0, &bolt.Options{FreelistType: bolt.FreelistMapType, NoStatistics: true})
	s.Check(err)
	s.Cleanup(func() { _ = db.Close() })
	s.Check(db.View(func(tx *bolt.Tx) error {
		return tx.Bucket(linksBucket).ForEach(func(_, _ []byte) error { return nil })
	}))
	return db
}

func (f file) bytesPerLink(s *measure.Session) float64 {
	info, err := os.Stat(f.path)
	s.Check(err)
	return float64(info.Size()) / float64(f.n)
}
