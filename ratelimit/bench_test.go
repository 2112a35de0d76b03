package ratelimit

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"
)

// A mutexBucket is the plain alternative: a float of tokens under a lock.
type mutexBucket struct {
	mu                       sync.Mutex
	tokens, perSecond, burst float64
	last                     time.Time
}

func newMutexBucket(l Limit) *mutexBucket {
	burst := float64(l.Burst)
	return &mutexBucket{tokens: burst, perSecond: float64(l.Count) / l.Per.Seconds(), burst: burst, last: time.Now()}
}

func (b *mutexBucket) allow() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	b.tokens, b.last = min(b.burst, b.tokens+now.Sub(b.last).Seconds()*b.perSecond), now
	if b.tokens < 1 {
		return false
	}
	b.tokens--
	return true
}

var ample = Limit{Count: 1000, Per: time.Hour, Burst: 1e9}

func BenchmarkAllow(b *testing.B) {
	for _, c := range []struct {
		answer string
		limit  Limit
	}{{"admit", Limit{Count: 1e9, Per: time.Second, Burst: 1e9}}, {"refuse", Limit{Count: 1, Per: day, Burst: 1}}} {
		b.Run("answer="+c.answer+"/impl=sysalgo", func(b *testing.B) {
			bucket := newBucket(b, c.limit)
			for b.Loop() {
				bucket.Allow()
			}
		})
		b.Run("answer="+c.answer+"/impl=mutex", func(b *testing.B) {
			bucket := newMutexBucket(c.limit)
			for b.Loop() {
				bucket.allow()
			}
		})
	}
}

func BenchmarkKeyed(b *testing.B) {
	for _, n := range []int{1000, 1_000_000} {
		keys := make([]string, n)
		for i := range keys {
			keys[i] = "client-" + strconv.Itoa(i)
		}
		run := func(b *testing.B, take func(key string) bool) {
			for _, key := range keys {
				take(key)
			}
			for i := 0; b.Loop(); i = (i + 7919) % n {
				if !take(keys[i]) {
					b.Fatal("refused")
				}
			}
		}
		b.Run(fmt.Sprintf("n=%d/impl=sysalgo", n), func(b *testing.B) {
			k, ctx := newKeyed(b, n, ample), b.Context()
			run(b, func(key string) bool {
				d, _ := k.Take(ctx, key, 1)
				return d.OK
			})
		})
		b.Run(fmt.Sprintf("n=%d/impl=map", n), func(b *testing.B) {
			var mu sync.Mutex
			buckets := map[string]*mutexBucket{}
			run(b, func(key string) bool {
				mu.Lock()
				bucket := buckets[key]
				if bucket == nil {
					bucket = newMutexBucket(ample)
					buckets[key] = bucket
				}
				mu.Unlock()
				return bucket.allow()
			})
		})
	}
}

func BenchmarkAllowOnEveryCore(b *testing.B) {
	bucket := newBucket(b, Limit{Count: 1e9, Per: time.Second})
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			bucket.Allow()
		}
	})
}

// At 10,000 a second, the right time for one operation is 100 µs.
func BenchmarkPace(b *testing.B) {
	b.Run("impl=sysalgo", func(b *testing.B) {
		bucket := newLeaky(b, LeakyConfig{Count: 10_000, Per: time.Second, Capacity: 1})
		for b.Loop() {
			if err := bucket.Wait(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("impl=ticker", func(b *testing.B) {
		ticker := time.NewTicker(100 * time.Microsecond)
		defer ticker.Stop()
		for b.Loop() {
			<-ticker.C
		}
	})
}

func BenchmarkReserve(b *testing.B) {
	bucket := newBucket(b, Limit{Count: 1000, Per: time.Second})
	for b.Loop() {
		if r, err := bucket.Reserve(1, Never); !r.OK() {
			b.Fatal(err)
		}
	}
}

func BenchmarkTake(b *testing.B) {
	bucket := newBucket(b, Limit{Count: 1e9, Per: time.Second, Burst: 1e9})
	for b.Loop() {
		if d, err := bucket.Take(2); !d.OK {
			b.Fatal(d, err)
		}
	}
}
