package conformance

import (
	"context"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// noonZone shows noon when the tests start, so that no day ends during them.
var noonZone = time.FixedZone("", (12-time.Now().UTC().Hour())*3600)

var ratelimitTypes = []subject{
	savedLimiter(func() (*ratelimit.Keyed, error) {
		return ratelimit.NewKeyed(10_000, ratelimit.Limit{Burst: 9}, ratelimit.Limit{Count: 10, Per: 1000 * time.Hour})
	}),
	savedLimiter(func() (*ratelimit.Quota, error) {
		return ratelimit.NewQuota(10_000, 9, ratelimit.Day, noonZone)
	}),
}

// savedLimiter describes a limiter whose ith item is some tokens that a key has used.
func savedLimiter[T any, P interface {
	saver[T]
	ratelimit.Limiter
}](newLimiter func() (P, error)) saved[T, P] {
	take := func(l P, i int, n int64) int64 {
		d, err := l.Take(context.Background(), key(i), n)
		if err != nil {
			panic(err)
		}
		return d.Remaining
	}
	return saved[T, P]{
		empty: func() P {
			l, err := newLimiter()
			if err != nil {
				panic(err)
			}
			return l
		},
		add:    func(l P, i int) { take(l, i, int64(1+i%9)) },
		list:   func(l P) string { return eachItem(func(i int) int64 { return take(l, i, 0) }) },
		shared: true,
	}
}
