package boltstore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

func ExampleStore() {
	dir, err := os.MkdirTemp("", "links")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	for run := range 2 {
		store, err := boltstore.Open(filepath.Join(dir, "links.db"))
		if err != nil {
			log.Panic(err)
		}
		s, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
		if err != nil {
			log.Panic(err)
		}
		_, err = s.Shorten(context.Background(), shortener.Request{URL: "https://go.dev/doc/", Alias: "docs"})
		fmt.Println("run", run, err)
		if err := store.Close(); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// run 0 <nil>
	// run 1 shortener: code is taken: "docs"
}
