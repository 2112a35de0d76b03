package httplimit

import (
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// summary returns the limit, remaining, reset and retry headers.
func summary(h http.Header) string {
	return strings.Join([]string{
		h.Get("X-RateLimit-Limit"), h.Get("X-RateLimit-Remaining"), h.Get("X-RateLimit-Reset"), h.Get("Retry-After"),
	}, "|")
}

func TestSetHeaders(t *testing.T) {
	const never = ratelimit.Never
	for want, d := range map[string]ratelimit.Decision{
		"5|5|0|":          {OK: true, Limit: 5, Remaining: 5},
		"5|4|1|":          {OK: true, Limit: 5, Remaining: 4, ResetAfter: 1},
		"5|0|1|1":         {Limit: 5, RetryAfter: 200 * time.Millisecond, ResetAfter: time.Second},
		"5|1|3|2":         {Limit: 5, Remaining: 1, RetryAfter: time.Second + 1, ResetAfter: 3 * time.Second},
		"5|0||":           {Limit: 5, RetryAfter: never, ResetAfter: never},
		"5|0||9223372037": {Limit: 5, RetryAfter: never - 1, ResetAfter: never},
		"9223372036854775807|9223372036854775806|1|": {OK: true, Limit: math.MaxInt64, Remaining: math.MaxInt64 - 1, ResetAfter: 1},

		"|||":  {OK: true},
		"|||1": {},
	} {
		h := http.Header{"X-Ratelimit-Reset": {"from an outer limiter"}}
		SetHeaders(h, d)
		require.Equal(t, want, summary(h))
	}
}
