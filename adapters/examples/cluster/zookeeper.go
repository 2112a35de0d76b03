package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/sysalgo/sysalgo/adapters/zklease"
)

// sessionTimeout is the least that ZooKeeper grants by default. The driver
// leaves a server that has been silent for two thirds of it.
const sessionTimeout = 4 * time.Second

// openZooKeeper does not wait for a connection: links are made without one.
func (e *engines) openZooKeeper(a address) (*zklease.Leaser, error) {
	conn, _, err := zk.Connect(strings.Split(a.hosts, ","), sessionTimeout,
		zk.WithHostProvider(new(names)), zk.WithDialer(dialZooKeeper),
		zk.WithLogger(log.New(e.stderr, "ZooKeeper: ", log.LstdFlags)), zk.WithLogInfo(false))
	if err != nil {
		return nil, fmt.Errorf("finding ZooKeeper: %w", err)
	}
	e.closers = append(e.closers, conn.Close)
	return zklease.New(conn, "/"+cmp.Or(a.path, "links/counter"))
}

// names is a [zk.HostProvider] that leaves each dial to look its name up. The
// driver's own does so only at the start, and loses a server that moves.
type names struct {
	servers  []string
	next     int
	failures int // since the last connection or the last pause
}

func (n *names) Init(servers []string) error {
	n.servers = servers
	for _, server := range servers {
		if _, _, err := net.SplitHostPort(server); err != nil {
			return err
		}
	}
	return nil
}

func (n *names) Len() int   { return len(n.servers) }
func (n *names) Connected() { n.failures = 0 }

// Next asks the driver to pause each time that every server has failed.
func (n *names) Next() (server string, pause bool) {
	if pause = n.failures == len(n.servers); pause {
		n.failures = 0
	}
	n.failures++
	n.next = (n.next + 1) % len(n.servers)
	return n.servers[n.next], pause
}

// dialZooKeeper dials any one of a name's addresses, since the first may be
// that of a server which accepts connections and hangs.
func dialZooKeeper(network, server string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout+silenceTimeout)
	defer cancel()
	host, port, _ := net.SplitHostPort(server) // Init has checked it
	addrs, err := net.DefaultResolver.LookupHost(ctx, host)
	if err != nil {
		return nil, err
	}
	conn, err := net.DialTimeout(network, net.JoinHostPort(addrs[rand.IntN(len(addrs))], port), timeout)
	if err != nil {
		return nil, err
	}
	return &impatientConn{Conn: conn}, nil
}

// An impatientConn gives a server sessionTimeout to send its first bytes. The
// driver would wait nearly seven times as long for its handshake.
type impatientConn struct {
	net.Conn
	greeted bool
}

func (c *impatientConn) Read(p []byte) (int, error) {
	if !c.greeted {
		c.greeted = true
		_ = c.SetReadDeadline(time.Now().Add(sessionTimeout)) // if it is closed, the read says so
	}
	return c.Conn.Read(p)
}
