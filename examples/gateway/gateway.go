package main

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"
	_ "time/tzdata" // for -zone, where the system has no zones

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
)

const maxClients = 1_000_000

type options struct {
	freeRate, paidRate, logins string
	freeDaily, paidDaily       int64
	paidKey, zone              string
}

type plan struct {
	rate  *ratelimit.Keyed
	daily *ratelimit.Quota
}

type gateway struct {
	free, paid plan
	paidKey    string
	logins     *ratelimit.Keyed // failed ones, by user name
}

func newGateway(o options) (*gateway, error) {
	zone, err := time.LoadLocation(o.zone)
	if err != nil {
		return nil, fmt.Errorf("-zone: %w", err)
	}
	g := &gateway{paidKey: o.paidKey}
	if g.free, err = newPlan("-free", o.freeRate, o.freeDaily, zone); err != nil {
		return nil, err
	}
	if g.paid, err = newPlan("-paid", o.paidRate, o.paidDaily, zone); err != nil {
		return nil, err
	}
	if g.logins, err = newKeyed(o.logins); err != nil {
		return nil, fmt.Errorf("-logins: %w", err)
	}
	return g, nil
}

func newPlan(flag, rate string, daily int64, zone *time.Location) (p plan, err error) {
	if p.rate, err = newKeyed(rate); err != nil {
		return plan{}, fmt.Errorf("%s: %w", flag, err)
	}
	if p.daily, err = ratelimit.NewQuota(maxClients, daily, ratelimit.Day, zone); err != nil {
		return plan{}, fmt.Errorf("%s-daily: %w", flag, err)
	}
	return p, nil
}

func newKeyed(text string) (*ratelimit.Keyed, error) {
	limit, err := ratelimit.ParseLimit(text)
	if err != nil {
		return nil, err
	}
	return ratelimit.NewKeyed(maxClients, limit)
}

// customer returns the name and plan of the sender of r. A stranger has no name,
// and so is known by address: a made-up API key buys no fresh buckets.
func (g *gateway) customer(r *http.Request) (string, plan) {
	if key := r.Header.Get("X-API-Key"); key != "" && subtle.ConstantTimeCompare([]byte(key), []byte(g.paidKey)) == 1 {
		return "customer", g.paid
	}
	return "", g.free
}

// handler applies the rate to every request, and then the day's quota or the login
// guard. A request that one of them refuses is charged to none.
func (g *gateway) handler(backend *url.URL) (http.Handler, error) {
	byPlan := func(pick func(plan) ratelimit.Limiter) (func(http.Handler) http.Handler, error) {
		return httplimit.Middleware(nil, httplimit.Config{
			Key:    func(r *http.Request) string { name, _ := g.customer(r); return name },
			Choose: func(r *http.Request) ratelimit.Limiter { _, p := g.customer(r); return pick(p) },
		})
	}
	rate, err := byPlan(func(p plan) ratelimit.Limiter { return p.rate })
	if err != nil {
		return nil, err
	}
	daily, err := byPlan(func(p plan) ratelimit.Limiter { return p.daily })
	if err != nil {
		return nil, err
	}
	login, err := g.guardLogin(newProxy(backend))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", daily(newProxy(backend)))
	mux.Handle("/login", login)
	return rate(mux), nil
}

func newProxy(backend *url.URL) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(backend)
		r.SetXForwarded()
	}}
}

// guardLogin charges each try before the backend sees it, and refunds one that
// succeeds. To check first and charge afterwards would let any number of guesses
// through at once.
func (g *gateway) guardLogin(proxy *httputil.ReverseProxy) (http.Handler, error) {
	user := func(r *http.Request) string {
		name, _, _ := r.BasicAuth()
		return strings.ToLower(name)
	}
	proxy.ModifyResponse = func(resp *http.Response) error {
		if resp.StatusCode/100 != 2 {
			return nil
		}
		key := httplimit.ClientKey(resp.Request) // who is charged for a try without a name
		if name := user(resp.Request); name != "" {
			key = "key:" + name
		}
		return g.logins.Adjust(resp.Request.Context(), key, -1)
	}
	guard, err := httplimit.Middleware(g.logins, httplimit.Config{Key: user})
	if err != nil {
		return nil, err
	}
	return guard(proxy), nil
}
