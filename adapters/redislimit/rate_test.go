package redislimit

import (
	"testing"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// FuzzDecide checks that no limit and no reply gives an impossible decision.
func FuzzDecide(f *testing.F) {
	f.Add(int64(3), int64(time.Second), int64(0), int64(1), string(make([]byte, 24)))
	f.Add(int64(0), int64(0), int64(9), int64(2), string(pack(nil, 0, 8, 0)))
	f.Add(int64(7), int64(1), int64(1<<62), int64(1<<61), string(pack(nil, 0, 1<<53-1, 8)))
	f.Add(int64(1), int64(1), int64(1), int64(1), "twenty-four letters here")
	f.Fuzz(func(t *testing.T, count, per, burst, n int64, reply string) {
		r, err := newRate(ratelimit.Limit{Count: count, Per: time.Duration(per), Burst: burst})
		if err != nil || n < 0 || n > r.burst {
			return
		}
		s, err := readState([]rate{r}, reply)
		if err != nil {
			return
		}
		d := s.decide([]rate{r}, n, n)
		enough := d.OK && d.Remaining <= r.burst-n || !d.OK && (d.Remaining < n || d.RetryAfter == s.backlog)
		if !enough || d.Remaining < 0 || d.RetryAfter < 0 || d.RetryAfter > max(d.ResetAfter, s.backlog) {
			t.Fatalf("%d tokens of %+v: %+v", n, r, d)
		}
	})
}
