// Gateway is a small reverse proxy with a rate and a daily quota for each plan,
// and a guard against guessed passwords. What clients have used survives a
// restart. Without -backend it serves a backend of its own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	saveEvery   = 10 * time.Second // the most use that a crash forgives
	stopTimeout = 5 * time.Second
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("gateway", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: gateway [flags]\nA reverse proxy with plans, a login guard and a daily quota.")
		flags.PrintDefaults()
	}
	addr := flags.String("addr", "127.0.0.1:8080", "the address to listen on")
	backend := flags.String("backend", "", "the URL to pass requests to (default: a backend of its own)")
	state := flags.String("state", "gateway.state", "the file that keeps what clients have used")
	var o options
	flags.StringVar(&o.freeRate, "free", "10/m", "the rate of the free plan")
	flags.StringVar(&o.paidRate, "paid", "100/s burst 200", "the rate of the paid plan")
	flags.Int64Var(&o.freeDaily, "free-daily", 100, "requests a day on the free plan")
	flags.Int64Var(&o.paidDaily, "paid-daily", 1_000_000, "requests a day on the paid plan")
	flags.StringVar(&o.paidKey, "paid-key", "demo", "the X-API-Key of the one customer on the paid plan")
	flags.StringVar(&o.logins, "logins", "5/h", "failed logins for each user name")
	flags.StringVar(&o.zone, "zone", "UTC", "the time zone whose midnight ends a day")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return nil
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
	}
	g, err := newGateway(o)
	if err != nil {
		return err
	}
	if *backend == "" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		server, _ := start(listener, demoBackend())
		defer server.Close()
		*backend = "http://" + listener.Addr().String()
	}
	target, err := url.Parse(*backend)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return fmt.Errorf("-backend %q is not an http or https URL", *backend)
	}
	handler, err := g.handler(target)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := g.load(*state); err != nil {
		return err
	}
	if err := g.save(*state); err != nil { // so that a bad path shows at once
		return err
	}

	fmt.Fprintf(stdout, "Serving on http://%s\nTry each a few times:\n"+
		"  curl -i http://%[1]s/\n"+
		"  curl -i http://%[1]s/ -H 'X-API-Key: demo'\n"+
		"  curl -i http://%[1]s/login -u alice:wrong    # the password is sesame\n", listener.Addr())
	server, failed := start(listener, handler)
	defer server.Close()
	for tick := time.Tick(saveEvery); ; {
		select {
		case <-tick:
			if err := g.save(*state); err != nil {
				log.New(stderr, "gateway: ", log.LstdFlags).Print(err)
			}
		case err := <-failed:
			return errors.Join(err, g.save(*state))
		case <-ctx.Done():
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
			defer cancel()
			return errors.Join(server.Shutdown(ctx), g.save(*state))
		}
	}
}

// start serves in a goroutine. The channel receives the reason when it stops.
func start(listener net.Listener, h http.Handler) (*http.Server, <-chan error) {
	server := &http.Server{Handler: h, ReadHeaderTimeout: 5 * time.Second, IdleTimeout: time.Minute}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	return server, stopped
}

// demoBackend knows nothing of limits.
func demoBackend() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "hello from the backend") })
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="demo"`)
			http.Error(w, "wrong password", http.StatusUnauthorized)
			return
		}
		fmt.Fprintln(w, "welcome")
	})
	return mux
}
