package site

import (
	"container/list"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	maxIdleConns = 512 // half of the files that a process may usually open
	idleGrace    = 250 * time.Millisecond
)

// idleConns bounds the connections that wait for a request. Beyond the bound, the
// one that has waited longest gets a moment to send one, and is then closed.
// There is no bound for each client, since behind a proxy all clients are one.
type idleConns struct {
	mu     sync.Mutex
	queue  list.List // of net.Conn, the longest wait first
	places map[net.Conn]*list.Element
}

// track is an http.Server's ConnState.
func (c *idleConns) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if place, ok := c.places[conn]; ok {
		c.queue.Remove(place)
		delete(c.places, conn)
	}
	if state == http.StateNew || state == http.StateIdle {
		c.places[conn] = c.queue.PushBack(conn)
	}
	if c.queue.Len() > maxIdleConns {
		oldest := c.queue.Remove(c.queue.Front()).(net.Conn)
		delete(c.places, oldest)
		_ = oldest.SetReadDeadline(time.Now().Add(idleGrace)) // fails only if it is closed already
	}
}
