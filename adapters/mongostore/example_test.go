package mongostore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/adapters/mongostore"
	"github.com/sysalgo/sysalgo/shortener"
)

// A link is made and then resolved.
func ExampleStore() {
	ctx := context.Background()
	client, err := mongo.Connect(options.Client().ApplyURI(os.Getenv("MONGODB_URI")).SetTimeout(30 * time.Second))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = client.Disconnect(ctx) }()
	store, err := mongostore.New(ctx, client.Database("shortener").Collection("links"))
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
	link, err = links.Resolve(ctx, link.Code)
	fmt.Println(link.URL, err)
	// Output: https://go.dev/doc/ <nil>
}
