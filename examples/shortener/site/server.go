// Package site is a whole URL shortener on any store: redirects, the API, a page
// for people, the login and the saved visits. It is an example to copy and
// change, and uses only the library's public packages. docs/server.md is its manual.
package site

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/shortener"
)

const (
	maxClients   = 100_000
	storeTimeout = 5 * time.Second
	writeTimeout = 30 * time.Second
	stopTimeout  = 2 * storeTimeout
)

// Main calls a program's run with a context that ends when the process is told
// to stop, and exits with its error.
func Main(run func(ctx context.Context, args []string, stdout, stderr io.Writer) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)         // a second signal ends the process at once
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop() // no sooner, since a terminal that closes may send two
	}
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Run serves until ctx is done, and then lets the requests under way finish.
// The options set the BaseURL of c, and its CreateLimiter and Blocklist if they
// name one. A token that is drawn is kept beside the database, or else in
// shortener.token.
//
// By default visits are kept in shortener-PORT.visits, so that servers can share
// a folder. One on port 0 would not find that file again, and keeps none.
func Run(ctx context.Context, o Options, store shortener.Store, c shortener.Config, stdout, stderr io.Writer) error {
	addr, err := o.check()
	if err != nil {
		return err
	}
	if o.Visits == "" && addr.Port != 0 {
		o.Visits = fmt.Sprintf("shortener-%d.visits", addr.Port)
	}
	if o.Rate > 0 {
		if c.CreateLimiter, err = ratelimit.NewKeyed(maxClients, ratelimit.Limit{Count: o.Rate, Per: time.Minute}); err != nil {
			return fmt.Errorf("-rate: %w", err)
		}
	}
	if o.Blocklist != "" {
		if c.Blocklist, err = readBlocklist(o.Blocklist); err != nil {
			return fmt.Errorf("-blocklist: %w", err)
		}
	}
	tokenFile := ""
	if o.Token == "" {
		tokenFile = cmp.Or(o.Database, "shortener") + ".token"
		if o.Token, err = keptToken(tokenFile); err != nil {
			return err
		}
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	addr = listener.Addr().(*net.TCPAddr)
	local := localURL(addr)
	c.BaseURL = cmp.Or(o.BaseURL, local)
	c.BlockedHosts = append(ownAddresses(addr), c.BlockedHosts...) // a link to one could loop
	links, err := shortener.New(store, c)
	if err != nil {
		return err
	}
	logger := slog.New(slog.NewTextHandler(stderr, nil))
	handler, err := newSite(links, store, o, logger)
	if err != nil {
		return err
	}
	printAddress(stdout, local, o.Token, tokenFile)

	var background sync.WaitGroup
	ctx, cancel := context.WithCancel(ctx)
	background.Go(func() { sweep(ctx, links, handler.visits, logger) })
	background.Go(func() { handler.visits.keepSaving(ctx) })
	err = serve(ctx, listener, handler, logger)
	cancel()
	background.Wait()
	handler.visits.save() // the last requests have ended, so this has every visit
	return err
}

func readBlocklist(path string) (*shortener.Blocklist, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return shortener.ReadBlocklist(f)
}

// printAddress tells how to reach the server. It shows the token only if that is kept
// in a file: whoever gave one knows it, and may not want it in a log.
func printAddress(w io.Writer, address, token, tokenFile string) {
	open, bearer := "it in a browser and give the token as the password,", "$"+tokenVariable
	if tokenFile != "" {
		open = "this address, which signs the browser in:\n  " + address + "/?token=" + url.QueryEscape(token)
		bearer = "$(cat '" + strings.ReplaceAll(tokenFile, "'", `'\''`) + "')"
	}
	fmt.Fprintf(w, `Serving on %s
To manage links, open %s
or try:
  curl -H "Authorization: Bearer %s" -d '{"url": "https://go.dev/doc/"}' %[1]s/api/links
`, address, open, bearer)
}

// localURL returns the URL by which this machine reaches addr.
func localURL(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(addr.Port)
	}
	return "http://" + addr.String()
}

// ownAddresses returns each host and port at which a listener on addr answers.
func ownAddresses(addr *net.TCPAddr) []string {
	at := func(ip net.IP) string { return net.JoinHostPort(ip.String(), strconv.Itoa(addr.Port)) }
	own := []string{at(addr.IP)}
	if addr.IP.IsUnspecified() {
		networks, _ := net.InterfaceAddrs() // or only loopback is known
		for _, network := range networks {
			if n, ok := network.(*net.IPNet); ok {
				own = append(own, at(n.IP))
			}
		}
	}
	return own
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	idle := idleConns{places: map[net.Conn]*list.Element{}}
	server := &http.Server{
		ConnState:         idle.track,
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelError),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		logger.Warn("closing the connections that are still busy", "after", stopTimeout)
	}
	return nil
}

// sweep drops old records and their visits at once, and then daily until ctx is done.
func sweep(ctx context.Context, links *shortener.Shortener, visits *visitLog, logger *slog.Logger) {
	for {
		_, err := links.Sweep(ctx)
		if err := errors.Join(err, visits.sweep(ctx, links)); err != nil && ctx.Err() == nil {
			logger.Error("sweep failed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(24 * time.Hour):
		}
	}
}
