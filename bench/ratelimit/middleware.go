package ratelimitbench

import (
	"net"
	"net/http"
	"time"

	"github.com/go-chi/httprate"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
)

// A response keeps only the headers and the status.
type response struct {
	header http.Header
	status int
}

func (r *response) Header() http.Header         { return r.header }
func (r *response) Write(p []byte) (int, error) { return len(p), nil }
func (r *response) WriteHeader(status int)      { r.status = status }

// middleware admits each request by its address and sets three headers, with no network.
func middleware(s *measure.Session) {
	n := s.Size(100_000, 200)
	clients := input.Convert(input.Skewed(n, n), func(i int) string { return address(i) + ":40000" })
	api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	serving := func(name string, limit func() func(http.Handler) http.Handler) measure.Entrant {
		var h http.Handler
		w, r := &response{header: http.Header{}}, &http.Request{Header: http.Header{}}
		return measure.Count(name, clients, func(client string) bool {
			clear(w.header)
			w.status, r.RemoteAddr = 0, client
			h.ServeHTTP(w, r)
			return w.status == http.StatusNoContent && len(w.header) == 3
		}).Before(func() { h = limit()(api) }).WantAll()
	}
	s.Race("Middleware/clients=skewed",
		serving(measure.Ours, func() func(http.Handler) http.Handler {
			k := measure.Must(ratelimit.NewKeyed(n, ratelimit.Limit{Count: int64(n), Per: time.Hour}))
			return measure.Must(httplimit.Middleware(k, httplimit.Config{}))
		}),
		serving("go-chi/httprate", func() func(http.Handler) http.Handler {
			return httprate.LimitBy(n, time.Hour, func(r *http.Request) (string, error) {
				ip, _, err := net.SplitHostPort(r.RemoteAddr)
				return httprate.CanonicalizeIP(ip), err
			})
		}))
}
