package zklease

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-zookeeper/zk"

	"github.com/sysalgo/sysalgo/shortener"
)

// A Leaser is a [shortener.Leaser]. Make one with [New]: the zero Leaser does
// not work. Goroutines may share it, and any number of processes may use the
// same node.
type Leaser struct {
	conn *zk.Conn
	node string
	acl  []zk.ACL

	// busy is full while a lease talks to ZooKeeper. So callers in one process
	// do not race for a version, and an outage strands one goroutine at most.
	busy chan struct{}
}

var _ shortener.Leaser = (*Leaser)(nil)

// New returns the Leaser whose counter is in a node, such as "/links/counter".
// It sends nothing to ZooKeeper, so a server can start while that is down.
//
// The first lease makes the node, and any parents that are absent, with the
// access list acl. With none given, they are open to all. The connection stays
// the caller's to close.
func New(conn *zk.Conn, node string, acl ...zk.ACL) (*Leaser, error) {
	if conn == nil {
		return nil, errors.New("zklease: the connection is nil")
	}
	if !path.IsAbs(node) || path.Clean(node) != node || node == "/" || strings.ContainsFunc(node, unicode.IsControl) {
		return nil, fmt.Errorf("zklease: %q is not a path such as /links/counter", node)
	}
	if len(acl) == 0 {
		acl = zk.WorldACL(zk.PermAll)
	}
	return &Leaser{conn: conn, node: node, acl: slices.Clone(acl), busy: make(chan struct{}, 1)}, nil
}

// Lease reserves the n numbers from start. It takes two round trips, and two
// more each time that another process gets in between them.
//
// It returns as soon as ctx is done. The driver cannot withdraw a request, so
// one may run on until it is answered or the connection is lost or closed.
func (l *Leaser) Lease(ctx context.Context, n uint64) (start uint64, err error) {
	if n == 0 || n > math.MaxInt64 {
		return 0, fmt.Errorf("zklease: cannot lease %d numbers", n)
	}
	if start, err = l.await(ctx, n); err != nil {
		return 0, fmt.Errorf("zklease: leasing %d numbers from %s: %w", n, l.node, err)
	}
	return start, nil
}

// await calls advance in a goroutine of its own, since the driver takes no context.
func (l *Leaser) await(ctx context.Context, n uint64) (uint64, error) {
	select {
	case l.busy <- struct{}{}:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	var start uint64
	done := make(chan error, 1)
	go func() {
		defer func() { <-l.busy }()
		var err error
		start, err = l.advance(ctx, n)
		done <- err
	}()
	select {
	case err := <-done:
		return start, err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// advance adds n to the counter and returns what it was.
func (l *Leaser) advance(ctx context.Context, n uint64) (uint64, error) {
	for ctx.Err() == nil {
		data, stat, err := l.conn.Get(l.node)
		if errors.Is(err, zk.ErrNoNode) {
			if err = l.create(l.node); err == nil {
				continue
			}
		}
		if err != nil {
			return 0, err
		}
		start, err := parseCounter(data, stat.Version)
		if err != nil {
			return 0, err
		}
		if n > math.MaxInt64-start {
			return 0, fmt.Errorf("the counter is at %d and would pass its limit", start)
		}
		// Only a refusal is safe to retry: any other failure may have been applied.
		_, err = l.conn.Set(l.node, strconv.AppendUint(nil, start+n, 10), stat.Version)
		if !errors.Is(err, zk.ErrBadVersion) {
			return start, err
		}
	}
	return 0, ctx.Err()
}

// create makes an empty node and its parents, unless they are there.
func (l *Leaser) create(node string) error {
	_, err := l.conn.Create(node, nil, zk.FlagPersistent, l.acl)
	if parent := path.Dir(node); errors.Is(err, zk.ErrNoNode) && parent != "/" {
		if err = l.create(parent); err == nil {
			_, err = l.conn.Create(node, nil, zk.FlagPersistent, l.acl)
		}
	}
	if errors.Is(err, zk.ErrNodeExists) {
		return nil
	}
	return err
}

// parseCounter returns the next free number, from a node's data and version.
func parseCounter(data []byte, version int32) (uint64, error) {
	const anyVersion = -1 // older servers wrap round to this after 2^32 - 1 writes
	switch {
	case version == anyVersion:
		return 0, errors.New("the node has run out of versions: copy its number to a new node")
	case version == 0 && len(data) == 0:
		return 0, nil
	}
	next, err := strconv.ParseUint(string(data), 10, 63)
	if err != nil {
		return 0, fmt.Errorf("the node holds %.40q, which is not a counter: %w", data, shortener.ErrCorrupt)
	}
	return next, nil
}
