// Package wiretest sits between a driver and its server, to count requests and
// to lose replies.
package wiretest

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync/atomic"
)

// A Wire dials the connections that it watches. The zero Wire is ready to use,
// and goroutines may share it.
type Wire struct {
	writes atomic.Int64
	next   atomic.Pointer[fault]
}

type fault struct {
	request []byte
	onReply func()
}

// DialContext is the function to give to a driver.
func (w *Wire) DialContext(ctx context.Context, network, addr string) (net.Conn, error) {
	c, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	return &conn{Conn: c, wire: w}, nil
}

// Trips returns how many times the driver writes to its server during f.
func (w *Wire) Trips(f func()) int {
	before := w.writes.Load()
	f()
	return int(w.writes.Load() - before)
}

// LoseReply lets the next request that holds the text reach the server. When
// the reply arrives, it calls onReply, if that is not nil, and breaks the
// connection.
func (w *Wire) LoseReply(text string, onReply func()) { w.next.Store(&fault{[]byte(text), onReply}) }

// Lost reports whether the request that LoseReply last asked for has been sent.
func (w *Wire) Lost() bool { return w.next.Load() == nil }

type conn struct {
	net.Conn
	wire   *Wire
	doomed atomic.Pointer[fault]
	broken atomic.Bool
}

func (c *conn) Write(p []byte) (int, error) {
	c.wire.writes.Add(1)
	if f := c.wire.next.Load(); f != nil && bytes.Contains(p, f.request) && c.wire.next.CompareAndSwap(f, nil) {
		c.doomed.Store(f)
	}
	return c.Conn.Write(p)
}

func (c *conn) Read(p []byte) (int, error) {
	if c.broken.Load() {
		return 0, io.EOF
	}
	n, err := c.Conn.Read(p)
	f := c.doomed.Load()
	if n == 0 || f == nil {
		return n, err
	}
	if f.onReply != nil {
		f.onReply()
	}
	c.broken.Store(true)
	return 0, io.EOF
}
