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
	epoch uint64
}

// A readerPool keeps read transactions for the next call, because beginning one
// costs about as much as a lookup. None is kept across a commit: it would miss
// the writes, and bbolt would wait for it before growing the file.
type readerPool struct {
	mu     sync.Mutex
	idle   []reader
	epoch  uint64 // changes when a pause ends
	pauses int    // those under way
}

// take returns an idle reader, or one that has only its epoch.
func (p *readerPool) take() reader {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := len(p.idle)
	if n == 0 {
		return reader{epoch: p.epoch}
	}
	r := p.idle[n-1]
	p.idle = p.idle[:n-1]
	return r
}

// keep takes r back, unless there has been a pause since it was taken.
func (p *readerPool) keep(r reader) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pauses > 0 || r.epoch != p.epoch || len(p.idle) == maxIdle {
		return false
	}
	p.idle = append(p.idle, r)
	return true
}

// pause ends the idle transactions, and keeps none until resume.
func (p *readerPool) pause() {
	p.mu.Lock()
	idle := p.idle
	p.idle = nil
	p.pauses++
	p.mu.Unlock()
	for _, r := range idle {
		_ = r.tx.Rollback() // it is open and wrote nothing
	}
}

func (p *readerPool) resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pauses--
	p.epoch++
}

// read calls f with a reader that sees every commit that has ended.
func (s *Store) read(ctx context.Context, f func(reader) error) (err error) {
	defer func() { err = s.describe(err) }()
	if err := s.ready(ctx); err != nil {
		return err
	}
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	r := s.readers.take()
	if r.tx == nil {
		if r.tx, err = s.begin(false); err != nil {
			return err
		}
	}
	sound := false
	defer func() {
		if !sound || !s.readers.keep(r) {
			_ = r.tx.Rollback() // it is open and wrote nothing
		}
	}()
	if r.links == nil {
		r.links = r.tx.Bucket(linksBucket).Cursor()
	}
	err = f(r)
	sound = true
	return err
}
