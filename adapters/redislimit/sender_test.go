package redislimit

import (
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// A lossyProxy can drop a reply and its connection, so that the client sends again.
type lossyProxy struct {
	onDrop atomic.Pointer[func()] // if set, it is called in place of the next reply
}

func (p *lossyProxy) start(t *testing.T, server string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(near, server)
		}
	}()
	return listener.Addr().String()
}

func (p *lossyProxy) relay(near net.Conn, server string) {
	defer near.Close()
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
	for buf := make([]byte, 4096); ; {
		n, err := far.Read(buf)
		if err != nil {
			return
		}
		if f := p.onDrop.Swap(nil); f != nil {
			(*f)()
			return
		}
		_, _ = near.Write(buf[:n])
	}
}

func TestALostReplyIsChargedOnce(t *testing.T) {
	t.Parallel()
	var p lossyProxy
	addr, ctx := engine.Redis(t).Addr, context.Background()
	direct, lossy := redistest.Connect(t, addr), redistest.Connect(t, p.start(t, addr))
	// losing drops the reply to call, and runs meanwhile before it is sent again.
	losing := func(call func() error, meanwhile func()) {
		p.onDrop.Store(&meanwhile)
		require.NoError(t, call())
		require.Nil(t, p.onDrop.Load(), "a reply was dropped")
	}
	limit := ratelimit.Limit{Count: 1, Per: day, Burst: 1000}
	l, other := newLimiter(t, lossy, "", limit), newLimiter(t, direct, "", limit)
	quota := func(c redis.Scripter) *Quota {
		return newQuota(t, &setClock{Scripter: c, now: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)}, "", 1000)
	}
	for _, pair := range [][2]account{{l, other}, {quota(lossy), quota(direct)}} {
		a, left := pair[0], func() int64 { return take(t, pair[1], "k", 0).Remaining }
		takeOne := func() { _, _ = pair[1].Take(ctx, "k", 1) }
		take(t, a, "k", 0) // connects, and loads the script
		var d ratelimit.Decision
		losing(func() (err error) { d, err = a.Take(ctx, "k", 600); return err }, takeOne)
		require.True(t, d.OK)
		require.Equal(t, []int64{400, 399}, []int64{d.Remaining, left()})
		losing(func() error { return a.Adjust(ctx, "k", 100) }, takeOne)
		losing(func() error { return a.Adjust(ctx, "k", -50) }, takeOne)
		require.EqualValues(t, 347, left())
		losing(func() error { return a.Reset(ctx, "k") }, takeOne)
		require.EqualValues(t, 999, left())
	}

	var r ratelimit.Reservation
	require.NoError(t, cancelScript.Load(ctx, direct).Err()) // or the reply that is lost would be NOSCRIPT
	take(t, l, "r", 1000)
	losing(func() (err error) { r, err = l.Reserve(ctx, "r", 1, ratelimit.Never); return err }, func() {})
	require.Equal(t, day, r.Delay().Round(day))
	losing(func() error { r.Cancel(); return nil }, func() { _, _ = other.Reserve(ctx, "r", 1, ratelimit.Never) })
	require.Equal(t, 2*day, take(t, l, "r", 1).RetryAfter.Round(day), "the other's turn stands")

	w := newWaiter(t, lossy, Fail, ratelimit.LeakyConfig{Count: 1, Per: day})
	losing(func() error { return w.Wait(ctx, "k") }, func() {})

	keys := direct.DBSize(ctx).Val()
	for range 300 {
		take(t, l, "k", 1)
	}
	require.Equal(t, keys, direct.DBSize(ctx).Val(), "receipts do not pile up")
	receipts := direct.Keys(ctx, "receipt:*").Val()
	require.NotEmpty(t, receipts)
	for _, key := range receipts {
		require.Greater(t, direct.PTTL(ctx, key).Val(), resendTimeout)
	}
}
