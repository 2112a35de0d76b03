package zklease

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
	"github.com/sysalgo/sysalgo/adapters/internal/wiretest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

func connect(t testing.TB, addr string, dial zk.Dialer) *zk.Conn {
	conn, _, err := zk.Connect([]string{addr}, 30*time.Second, zk.WithDialer(dial), zk.WithLogger(log.New(io.Discard, "", 0)))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// impatientConn hangs up unless the server's first bytes come soon. ZooKeeper
// may accept a connection while it starts and never answer, and the driver
// would wait for minutes.
type impatientConn struct {
	net.Conn
	hangUp *time.Timer
}

func (c impatientConn) Read(p []byte) (int, error) {
	defer c.hangUp.Stop()
	return c.Conn.Read(p)
}

func dialImpatiently(network, addr string, timeout time.Duration) (net.Conn, error) {
	conn, err := net.DialTimeout(network, addr, timeout)
	if err != nil {
		return nil, err
	}
	return impatientConn{conn, time.AfterFunc(5*time.Second, func() { _ = conn.Close() })}, nil
}

func open(t testing.TB, addr string) *Leaser {
	l, err := New(connect(t, addr, dialImpatiently), "/"+t.Name())
	require.NoError(t, err)
	return l
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := engine.ZooKeeper(t)
	storetest.TestLeaser(t, linktest.SetUp(server.Alone(), func(t *testing.T) shortener.Leaser { return open(t, server.Addr) }))
}

func TestServer(t *testing.T) {
	t.Parallel()
	ctx, addr := t.Context(), exampletest.Address(t)
	admin := connect(t, addr, net.DialTimeout)

	// faulty returns a Leaser that has leased 1000, and will not hear of the next 1000.
	faulty := func(t *testing.T, onReply func()) *Leaser {
		var wire wiretest.Wire
		l, err := New(connect(t, addr, func(network, addr string, _ time.Duration) (net.Conn, error) {
			return wire.DialContext(ctx, network, addr)
		}), "/"+rand.Text())
		require.NoError(t, err)
		_, err = l.Lease(ctx, 1000)
		require.NoError(t, err)
		wire.LoseReply("\x00\x00\x00\x042000", onReply)
		return l
	}

	t.Run("a lost reply abandons the range", func(t *testing.T) {
		l := faulty(t, nil)
		_, err := l.Lease(ctx, 1000)
		require.ErrorIs(t, err, zk.ErrConnectionClosed)
		var start uint64
		require.Eventually(t, func() bool {
			start, err = l.Lease(ctx, 1)
			return err == nil
		}, time.Minute, 10*time.Millisecond)
		require.EqualValues(t, 2000, start)
	})
	t.Run("the context ends a wait", func(t *testing.T) {
		first, cancel := context.WithCancel(ctx)
		defer cancel()
		l := faulty(t, func() {
			cancel()
			<-t.Context().Done()
		})
		_, err := l.Lease(first, 1000)
		require.ErrorIs(t, err, context.Canceled)

		behind, cancel2 := context.WithTimeout(ctx, 10*time.Millisecond)
		defer cancel2()
		_, err = l.Lease(behind, 1)
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
	t.Run("the node", func(t *testing.T) {
		l, err := New(admin, "/"+rand.Text())
		require.NoError(t, err)
		_, err = l.Lease(ctx, 1234)
		require.NoError(t, err)
		data, _, err := admin.Get(l.node)
		require.NoError(t, err)
		require.Equal(t, "1234", string(data))

		for _, damage := range []string{"", "-1", "12 apples", "9223372036854775808"} {
			_, err = admin.Set(l.node, []byte(damage), -1)
			require.NoError(t, err)
			_, err = l.Lease(ctx, 1)
			require.ErrorContains(t, err, fmt.Sprintf("holds %q", damage))
			require.ErrorIs(t, err, shortener.ErrCorrupt)
		}
	})
	t.Run("an access list", func(t *testing.T) {
		owner := connect(t, addr, net.DialTimeout)
		require.NoError(t, owner.AddAuth("digest", []byte("links:secret")))
		l, err := New(owner, "/private/counter", zk.AuthACL(zk.PermAll)...)
		require.NoError(t, err)
		_, err = l.Lease(ctx, 1)
		require.NoError(t, err)

		l, err = New(admin, "/private/counter")
		require.NoError(t, err)
		_, err = l.Lease(ctx, 1)
		require.ErrorIs(t, err, zk.ErrNoAuth)
	})
	t.Run("bad arguments", func(t *testing.T) {
		for _, node := range []string{"", "/", "links", "/links/", "/a//b", "/a/../b", "/links\n"} {
			_, err := New(admin, node)
			require.ErrorContains(t, err, strconv.Quote(node))
		}
		_, err := New(nil, "/links")
		require.EqualError(t, err, "zklease: the connection is nil")
	})
}

func TestVersionThatMatchesAny(t *testing.T) {
	_, err := parseCounter([]byte("5"), -1)
	require.ErrorContains(t, err, "run out of versions")
}

func FuzzParseCounter(f *testing.F) {
	f.Add([]byte("9223372036854775807"))
	f.Add([]byte("007"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if n, err := parseCounter(data, 1); err == nil {
			require.LessOrEqual(t, n, uint64(math.MaxInt64))
			require.Equal(t, strings.TrimLeft(string(data), "0"), strings.TrimLeft(strconv.FormatUint(n, 10), "0"))
		}
	})
}
