// Shortener is a durable URL shortener in one process and one file.
//
//	go run ./examples/shortener
//
// It prints its address and a curl line to try, and stops on an interrupt.
// docs/server.md describes the flags, the page and the API.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/sysalgo/sysalgo/internal/exampleserver"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("shortener", flag.ContinueOnError)
	flags.SetOutput(stderr)
	path := flags.String("db", "links.db", "`file` that holds the links")
	var options exampleserver.Options
	if err := options.Parse(flags, args); err != nil {
		return err
	}
	options.Visits = cmp.Or(options.Visits, *path+".visits")
	if info, err := os.Stat(*path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		fmt.Fprintf(stderr, "WARNING: %s is an empty file, so the server starts with NO LINKS.\n"+
			"If it should have some, stop now and restore a backup.\n", *path)
	}
	store, err := boltstore.Open(*path)
	if err != nil {
		return err
	}
	err = exampleserver.Run(ctx, options, store, shortener.Config{}, stdout, stderr)
	return errors.Join(err, store.Close())
}
