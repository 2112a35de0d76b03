package shortener

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

const (
	day              = 24 * time.Hour
	defaultTTL       = (5*365 + 2) * day // five years, whichever of them are leap years
	defaultRetention = 365 * day
	defaultCacheTTL  = 10 * time.Second
	maxCacheSize     = 10_000_000
)

// A Config sets up a [Shortener]. Only BaseURL is needed: other zero fields
// mean the default.
type Config struct {
	// BaseURL is what comes before the code in a short URL, such as
	// "https://sho.rt" or "https://example.com/go/".
	BaseURL string
	// Strategy makes the codes. The default is [RandomCodes].
	Strategy Strategy

	// TTL is how long a link lives unless its request says otherwise. The
	// default is five years, or MaxTTL if that is less.
	TTL time.Duration
	// MaxTTL is the most that a request or an edit may ask for. The default is no limit.
	MaxTTL time.Duration
	// Retention is how long a record is kept after its link expires. Until then
	// its code gives [ErrGone], and is not given out again. If an edit shortens a
	// link's life, this counts from the original expiry. The default is 365 days.
	Retention time.Duration

	// Schemes are allowed beside http and https, such as "mailto".
	Schemes []string
	// BlockedHosts may not be linked to, nor may their subdomains. An entry with a
	// port, such as "localhost:8080", blocks only that server: use it for this
	// server's other addresses. Links that already exist are not affected.
	BlockedHosts []string
	// Blocklist holds single URLs that may not be linked to. Links that already
	// exist are not affected.
	Blocklist *Blocklist
	// Reserved names are never codes, in any letter case. One that ends in "*"
	// reserves every name that starts that way. "api" is always reserved.
	Reserved []string

	// CreateLimiter is charged one token by [Shortener.Shorten], under the
	// client's name. The default is no limit.
	CreateLimiter ratelimit.Limiter
	// ResolveLimiter is charged one token by [Shortener.ResolveFor], under the
	// client's name. The default is no limit.
	ResolveLimiter ratelimit.Limiter

	// CacheSize is how many links to keep in memory, up to ten million. A cache is
	// useful only in front of a remote store. The default is no cache.
	CacheSize int
	// CacheTTL is how long a cached link is used. An edit or revocation by another
	// Shortener can take this long to show. The default is ten seconds.
	CacheTTL time.Duration
}

// withDefaults checks the numbers in c and fills in those that are zero.
func (c Config) withDefaults() (Config, error) {
	for _, field := range []struct {
		name  string
		value time.Duration
	}{{"TTL", c.TTL}, {"MaxTTL", c.MaxTTL}, {"Retention", c.Retention}, {"CacheTTL", c.CacheTTL}} {
		if field.value < 0 {
			return c, fmt.Errorf("shortener: %s %v is negative", field.name, field.value)
		}
	}
	if c.CacheSize < 0 || c.CacheSize > maxCacheSize {
		return c, fmt.Errorf("shortener: CacheSize %d is outside 0 to %d", c.CacheSize, maxCacheSize)
	}
	c.MaxTTL = cmp.Or(c.MaxTTL, 1<<63-1)
	c.TTL = cmp.Or(c.TTL, min(defaultTTL, c.MaxTTL))
	if c.TTL > c.MaxTTL {
		return c, fmt.Errorf("shortener: TTL %v is above MaxTTL %v", c.TTL, c.MaxTTL)
	}
	c.Retention = cmp.Or(c.Retention, defaultRetention)
	c.CacheTTL = cmp.Or(c.CacheTTL, defaultCacheTTL)
	return c, nil
}
