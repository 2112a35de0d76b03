package docs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/trie"
)

// save writes a new file, and only then puts it in the old one's place. So a
// crash leaves one or the other, whole.
func save(path string, parts ...io.WriterTo) error {
	f, err := os.CreateTemp(filepath.Dir(path), "saving-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name()) // after the rename, there is nothing to remove
	for _, part := range parts {
		if err == nil {
			_, err = part.WriteTo(f)
		}
	}
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// load reads the parts in the order in which they were saved.
func load(path string, parts ...io.ReaderFrom) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	for _, part := range parts {
		if err == nil {
			_, err = part.ReadFrom(f)
		}
	}
	return err
}

type service struct {
	readers bitmap.Counter[string]
	shop    trie.Catalog[int]
	seen    *bloom.Growing
	limits  *ratelimit.Keyed
}

func newService() *service {
	seen, _ := bloom.NewGrowing(1000, 1e-6)
	limits, _ := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 1, Per: time.Hour})
	return &service{seen: seen, limits: limits}
}

// A service keeps all its state over a restart, in one file.
func Example_saving() {
	folder, _ := os.MkdirTemp("", "service")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "state")

	s := newService()
	s.readers.Add("post", 7)
	s.shop.Set(1, "Apple iPhone 15", 900)
	s.seen.AddString("/about")
	_, _ = s.limits.Take(context.Background(), "ada", 1)
	if err := save(path, &s.readers, &s.shop, s.seen, s.limits); err != nil {
		log.Fatal(err)
	}

	s = newService()
	if err := load(path, &s.readers, &s.shop, s.seen, s.limits); err != nil {
		log.Fatal(err)
	}
	again, _ := s.limits.Take(context.Background(), "ada", 1)
	fmt.Println(s.readers.Count("post"), s.shop.Search("iphone", 1, nil)[0].Title, s.seen.ContainsString("/about"), again.OK)
	// Output: 1 Apple iPhone 15 true false
}
