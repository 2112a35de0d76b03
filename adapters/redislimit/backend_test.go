package redislimit

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// The real driver, at its default settings, talks to a server that never replies.
func TestHangLeavesTimeForTheRequest(t *testing.T) {
	for _, heedsDeadline := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			client := redis.NewClient(&redis.Options{
				Addr:                  "127.0.0.1:0", // never dialled; the driver would look up a name
				ContextTimeoutEnabled: heedsDeadline,
				Dialer: func(context.Context, string, string) (net.Conn, error) {
					near, far := net.Pipe()
					go func() { _, _ = io.Copy(io.Discard, far) }()
					return near, nil
				},
			})
			defer time.Sleep(time.Minute) // lets the driver give up
			defer client.Close()
			limit := ratelimit.Limit{Count: 1000, Per: day}
			local, err := ratelimit.NewKeyed(10, limit)
			require.NoError(t, err)
			l, err := New(client, "", Fallback(local), limit)
			require.NoError(t, err)

			start := time.Now()
			for i := range 100 {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
				d, err := l.Take(ctx, "k", 1)
				require.NoError(t, err)
				require.NoError(t, ctx.Err(), "the request has time left")
				require.EqualValues(t, 999-i, d.Remaining)
				cancel()
			}
			require.Equal(t, 500*time.Millisecond, time.Since(start), "only the first call waits")
		})
	}
}

// A slowServer admits everything, after a delay.
type slowServer struct {
	redis.Scripter
	delay, calls atomic.Int64
}

func (s *slowServer) EvalSha(context.Context, string, []string, ...any) *redis.Cmd {
	s.calls.Add(1)
	time.Sleep(time.Duration(s.delay.Load()))
	return redis.NewCmdResult(string(make([]byte, 24)), nil)
}

// onSlowServer gives test a function that takes a token within a deadline,
// and reports whether the server answered and how long the call took.
func onSlowServer(t *testing.T, o Outage, test func(*testing.T, *slowServer, func(time.Duration) (bool, time.Duration))) {
	synctest.Test(t, func(t *testing.T) {
		s := new(slowServer)
		l, err := New(s, "", o, ratelimit.Limit{Count: 1, Per: day})
		require.NoError(t, err)
		test(t, s, func(deadline time.Duration) (bool, time.Duration) {
			ctx, cancel := context.WithTimeout(t.Context(), deadline)
			defer cancel()
			start := time.Now()
			d, _ := l.Take(ctx, "k", 1)
			return d.OK, time.Since(start)
		})
		time.Sleep(day)
	})
}

func TestOneCallASecondTriesAHungServer(t *testing.T) {
	onSlowServer(t, Refuse, func(t *testing.T, s *slowServer, take func(time.Duration) (bool, time.Duration)) {
		s.delay.Store(int64(time.Hour))
		take(day)
		for range 5 {
			time.Sleep(time.Second)
			var wg sync.WaitGroup
			for range 20 {
				wg.Go(func() { take(day) })
			}
			wg.Wait()
		}
		require.EqualValues(t, 1+5, s.calls.Load())

		s.delay.Store(0)
		time.Sleep(time.Second)
		for range 3 {
			answered, _ := take(day)
			require.True(t, answered)
		}
	})
}

func TestShortDeadlines(t *testing.T) {
	onSlowServer(t, Refuse, func(t *testing.T, s *slowServer, take func(time.Duration) (bool, time.Duration)) {
		s.delay.Store(int64(10 * time.Millisecond))
		for range 1000 {
			_, took := take(4 * time.Millisecond)
			require.Equal(t, 2*time.Millisecond, took, "half is left for the request")
		}
		answered, _ := take(day)
		require.True(t, answered, "one caller's haste is no outage for the others")

		s.delay.Store(int64(time.Hour))
		start := time.Now()
		for range 1000 {
			take(100 * time.Millisecond)
		}
		require.LessOrEqual(t, time.Since(start), 550*time.Millisecond, "but they do find a hang")
	})
}

func TestFailWaitsForASlowServer(t *testing.T) {
	onSlowServer(t, Fail, func(t *testing.T, s *slowServer, take func(time.Duration) (bool, time.Duration)) {
		s.delay.Store(int64(3 * time.Second))
		answered, _ := take(4 * time.Second)
		require.True(t, answered)
	})
}
