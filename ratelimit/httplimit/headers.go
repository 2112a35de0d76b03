package httplimit

import (
	"math"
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
// is 0, as it is when a limiter decides without knowing the bucket, and
// under [ratelimit.Unlimited].
func SetHeaders(h http.Header, d ratelimit.Decision) { setHeaders(h, &d, new(headerValues)) }

// headerValues holds the values of all the headers, so that they do not need an
// allocation each. It is filled only once.
type headerValues struct {
	values [3]string
	digits [16]byte // enough for most limits
}

func setHeaders(h http.Header, d *ratelimit.Decision, v *headerValues) {
	// The names are in net/http's canonical case, which saves converting them.
	const limit, remaining, reset = "X-Ratelimit-Limit", "X-Ratelimit-Remaining", "X-Ratelimit-Reset"
	limited := d.Limit > 0 && d.Remaining < math.MaxInt64
	if limited {
		digits := strconv.AppendInt(v.digits[:0], d.Limit, 10)
		i := len(digits)
		digits = strconv.AppendInt(digits, d.Remaining, 10)
		j := len(digits)
		text := freeze(strconv.AppendInt(digits, seconds(d.ResetAfter), 10))
		v.values = [...]string{text[:i], text[i:j], text[j:]}
		h[limit], h[remaining], h[reset] = v.values[0:1:1], v.values[1:2:2], v.values[2:3:3]
	} else {
		delete(h, limit)
		delete(h, remaining)
	}
	if !limited || d.ResetAfter == ratelimit.Never {
		delete(h, reset)
	}
	switch {
	case d.OK:
	case d.RetryAfter == ratelimit.Never:
		delete(h, "Retry-After")
	default:
		h["Retry-After"] = []string{strconv.FormatInt(max(1, seconds(d.RetryAfter)), 10)}
	}
}

// seconds rounds d up.
func seconds(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return int64((d-1)/time.Second) + 1
}
