package redislimit

import (
	"testing"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// FuzzDecide checks that no limit and no reply gives an impossible decision.
func FuzzDecide(f *testing.F) {
	f.Add(int64(3), int64(time.Second), int64(0), int64(1), string(make([]byte, spanBytes)))
	f.Add(int64(0), int64(0), int64(9), int64(2), "\x40\x20\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	f.Add(int64(7), int64(1), int64(1<<62), int64(1<<61), "\x43\x3f\xff\xff\xff\xff\xff\xff\x40\x20\x00\x00\x00\x00\x00\x00")
	f.Add(int64(1), int64(1), int64(1), int64(1), "sixteen letters!")
	f.Fuzz(func(t *testing.T, count, per, burst, n int64, reply string) {
		r, err := newRate(ratelimit.Limit{Count: count, Per: time.Duration(per), Burst: burst})
		if err != nil || n < 0 || n > r.burst {
			return
		}
		d, err := decide([]rate{r}, reply, n, n)
		if err != nil {
			return
		}
		enough := d.OK && d.Remaining <= r.burst-n || !d.OK && d.Remaining < n
		if !enough || d.Remaining < 0 || d.RetryAfter < 0 || d.RetryAfter > d.ResetAfter {
			t.Fatalf("%d tokens of %+v: %+v", n, r, d)
		}
	})
}
