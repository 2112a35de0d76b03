package boltstore

import (
	"context"
	"runtime/debug"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// maxIdle bounds the read transactions that are kept open.
const maxIdle = 64

// A reader is a read transaction, with a cursor over its links.
type reader struct {
	tx    *bolt.Tx
	links *bolt.Cursor
}

// A readerPool keeps read transactions for the next call, because beginning one
// costs about as much as a lookup. A pool lasts from one commit to the next: an
// older transaction would miss writes, and bbolt would wait for it to grow the file.
type readerPool struct {
	mu     sync.Mutex
	idle   []reader
	closed bool
}

// get returns an idle reader, or the zero reader.
func (p *readerPool) get() (r reader) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.idle); n > 0 {
		r, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	return r
}

// put keeps r, or else ends its transaction.
func (p *readerPool) put(r *reader) {
	p.mu.Lock()
	kept := !p.closed && len(p.idle) < maxIdle
	if kept {
		p.idle = append(p.idle, *r)
	}
	p.mu.Unlock()
	if !kept {
		_ = r.tx.Rollback() // it is open and wrote nothing
	}
}

// close ends the idle transactions, and keeps no more.
func (p *readerPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.idle {
		_ = r.tx.Rollback() // it is open and wrote nothing
	}
	p.idle, p.closed = nil, true
}

// read calls f with a reader that sees every commit that has ended.
func (s *Store) read(ctx context.Context, f func(reader) error) (err error) {
	defer func() { err = s.describe(err) }()
	if err := s.ready(ctx); err != nil {
		return err
	}
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	pool := s.readers.Load()
	r := pool.get()
	if r.tx == nil {
		if r.tx, err = s.begin(false); err != nil {
			return err
		}
	}
	defer pool.put(&r)
	if r.links == nil {
		r.links = r.tx.Bucket(linksBucket).Cursor()
	}
	return f(r)
}
