package ratelimitbench

import (
	"net"
	"net/http"
	"time"

	"github.com/go-chi/httprate"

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

func middleware(s *measure.Session) {
	clients, ops := s.Size(100_000, 100), s.Size(100_000, 200)
	peers := skewed(clients, ops)
	for i := range peers {
		peers[i] += ":40000"
	}
	api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	entrant := func(name string, limit func() func(http.Handler) http.Handler) measure.Entrant {
		var h http.Handler
		return measure.Entrant{
			Name:  name,
			Reset: func() { h = limit()(api) },
			Run: func() (n uint64) {
				w, r := &response{header: http.Header{}}, &http.Request{Header: http.Header{}}
				for _, r.RemoteAddr = range peers {
					clear(w.header)
					h.ServeHTTP(w, r)
					n += uint64(w.status + len(w.header))
				}
				return n
			},
		}
	}
	ours := entrant("", func() func(http.Handler) http.Handler {
		k, err := ratelimit.NewKeyed(clients, ratelimit.Limit{Count: int64(ops), Per: time.Hour})
		s.Check(err)
		limit, err := httplimit.Middleware(k, httplimit.Config{})
		s.Check(err)
		return limit
	})
	peer := entrant("go-chi/httprate", func() func(http.Handler) http.Handler {
		return httprate.LimitBy(ops, time.Hour, func(r *http.Request) (string, error) {
			ip, _, err := net.SplitHostPort(r.RemoteAddr)
			return httprate.CanonicalizeIP(ip), err
		})
	})
	peer.Target = 2
	s.Race(measure.Race{
		Name: "Middleware/skewed clients", Ops: ops, Headline: true,
		Note: "Each admits a request by its address and sets three headers. No network is involved.",
		Lost: "To give the handler its decision, the middleware must copy the request, which the peer does not.",
		Ours: ours, Others: []measure.Entrant{peer},
	})
}
