package httplimit

import (
	"net/http"
	"strconv"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// SetHeaders describes d in the headers of a response:
//
//	X-RateLimit-Limit       the size of the bucket
//	X-RateLimit-Remaining   the tokens left in it
//	X-RateLimit-Reset       the seconds until it is full
//	Retry-After             the seconds to wait, at least 1; on a refusal only
//
// Seconds are rounded up, so a client that obeys them is never early. A time
// of [ratelimit.Never] is left out. So are the first three headers if d.Limit
// is 0, as it is when a limiter decides without knowing the bucket.
func SetHeaders(h http.Header, d ratelimit.Decision) {
	// The names are in net/http's canonical case, which saves converting them.
	set := func(name string, value int64, known bool) {
		if known {
			h[name] = []string{strconv.FormatInt(value, 10)}
		} else {
			delete(h, name)
		}
	}
	set("X-Ratelimit-Limit", d.Limit, d.Limit > 0)
	set("X-Ratelimit-Remaining", d.Remaining, d.Limit > 0)
	set("X-Ratelimit-Reset", seconds(d.ResetAfter), d.Limit > 0 && d.ResetAfter != ratelimit.Never)
	if !d.OK {
		set("Retry-After", max(1, seconds(d.RetryAfter)), d.RetryAfter != ratelimit.Never)
	}
}

// seconds rounds d up.
func seconds(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return int64((d-1)/time.Second) + 1
}
