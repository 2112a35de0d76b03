package pgstore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sysalgo/sysalgo/adapters/pgstore"
	"github.com/sysalgo/sysalgo/shortener"
)

// A link is made, and is then an ordinary row.
func ExampleStore() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	store, err := pgstore.New(ctx, pool, "links")
	if err != nil {
		log.Fatal(err)
	}

	links, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.example"})
	if err != nil {
		log.Fatal(err)
	}
	link, err := links.Shorten(ctx, shortener.Request{URL: "https://go.dev/doc/", Alias: "docs"})
	if err != nil {
		log.Fatal(err)
	}
	var url string
	err = pool.QueryRow(ctx, "SELECT url FROM links WHERE code = $1", link.Code).Scan(&url)
	fmt.Println(url, err)
	// Output: https://go.dev/doc/ <nil>
}
