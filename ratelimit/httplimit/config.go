package httplimit

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A Config tunes [Middleware] and [Queue]. The zero Config charges one token
// for each request to the peer of the connection.
type Config struct {
	// TrustedProxies are the networks whose X-Forwarded-For is believed.
	// See [ClientKey].
	TrustedProxies []netip.Prefix

	// Key names whom to charge, such as a signed-in user. It must not return
	// text that a client is free to choose. The limiter sees "key:" and then
	// this name. If Key is nil, or returns "", the request is charged to its
	// ClientKey.
	Key func(*http.Request) string

	// Cost gives the tokens that a request takes. Nil means 1. A request that
	// costs more than the bucket holds is refused without a Retry-After.
	// In a Queue, every request takes one turn.
	Cost func(*http.Request) int64

	// Refused answers a request that is over the limit. The headers are set
	// before it runs. Nil means a plain 429 Too Many Requests.
	Refused http.Handler

	// Failed answers a request on which the limiter could not decide.
	// Nil means a plain 503 Service Unavailable, which does not show the error.
	Failed func(http.ResponseWriter, *http.Request, error)

	// Choose picks the limiter for a request, such as that of the client's plan, in place
	// of the one given to Middleware. If it returns nil, the request is exempt. A Queue
	// uses Choose only to exempt requests.
	Choose func(*http.Request) ratelimit.Limiter

	// TrustUnixSocket believes the X-Forwarded-For of a peer that has no IP
	// address, such as a proxy on a Unix socket.
	TrustUnixSocket bool

	// MaxWait is how long Middleware may delay a request before it refuses it. If it is
	// not 0, the limiter must be a [ratelimit.Reserver]. If Choose returns one that is
	// not, such as a quota, its requests are never delayed. A Queue ignores MaxWait: its
	// Waiter has bounds of its own.
	MaxWait time.Duration

	// IPv6Bits is the length of the prefix that counts as one client, up to 128.
	// 0 means 56, the network that one subscriber is commonly given.
	IPv6Bits int
}

// prepare checks c, and fills in the defaults.
func (c *Config) prepare() error {
	if c.MaxWait < 0 {
		return fmt.Errorf("httplimit: MaxWait %v is negative", c.MaxWait)
	}
	if c.IPv6Bits < 0 || c.IPv6Bits > 128 {
		return fmt.Errorf("httplimit: IPv6Bits %d is outside [0, 128]", c.IPv6Bits)
	}
	for i, p := range c.TrustedProxies {
		if !p.IsValid() {
			return fmt.Errorf("httplimit: TrustedProxies[%d] is not a valid network", i)
		}
	}
	c.TrustedProxies = slices.Clone(c.TrustedProxies)
	if c.Refused == nil {
		c.Refused = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			plainError(w, http.StatusTooManyRequests)
		})
	}
	if c.Failed == nil {
		c.Failed = func(w http.ResponseWriter, _ *http.Request, _ error) {
			plainError(w, http.StatusServiceUnavailable)
		}
	}
	return nil
}

// key returns the name under which a limiter knows the sender of r.
func (c *Config) key(r *http.Request) string {
	if c.Key != nil {
		if name := c.Key(r); name != "" {
			// A user named like an address must not spend that address's tokens.
			return "key:" + name
		}
	}
	return c.ClientKey(r)
}

func plainError(w http.ResponseWriter, status int) {
	http.Error(w, http.StatusText(status), status)
}
