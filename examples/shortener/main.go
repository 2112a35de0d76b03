// Shortener is a durable URL shortener in one process and one file.
//
//	go run ./examples/shortener
//
// It prints an address that signs a browser in, and stops on an interrupt.
// docs/server.md describes the flags, the page and the API.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/sysalgo/sysalgo/examples/shortener/site"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

func main() { site.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("shortener", flag.ContinueOnError)
	flags.SetOutput(stderr)
	var options site.Options
	flags.StringVar(&options.Database, "db", "links.db", "`file` that holds the links")
	if err := options.Parse(flags, args); err != nil {
		return err
	}
	options.Visits = cmp.Or(options.Visits, options.Database+".visits")
	if isMissing(options.Database) && !isMissing(options.Visits) {
		// An empty store would look healthy, and its backup would replace the good one.
		return fmt.Errorf("%[1]s is missing, though %[2]s shows that it was here\n"+
			"Restore %[1]s from a backup, or delete %[2]s to start with no links", options.Database, options.Visits)
	}
	store, err := boltstore.Open(options.Database)
	if err != nil {
		return err
	}
	err = site.Run(ctx, options, store, shortener.Config{}, stdout, stderr)
	return errors.Join(err, store.Close())
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
