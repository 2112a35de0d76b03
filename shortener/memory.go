package shortener

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"math"
	"sync"
	"time"
)

// A MemoryStore is a [Store], [Sweeper] and [Leaser] in a Go map. Its
// links end with the process. The zero MemoryStore is empty and ready to use,
// and goroutines may share it.
type MemoryStore struct {
	mu      sync.RWMutex
	records map[string]Record
	owners  map[string]*timeline
	dropped int // since the maps were made
	counter uint64
}

// NewMemoryStore returns an empty store.
func NewMemoryStore() *MemoryStore { return new(MemoryStore) }

// Get returns the record with the code, in constant time.
func (m *MemoryStore) Get(ctx context.Context, code string) (Record, error) {
	if err := ctx.Err(); err != nil {
		return Record{}, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	r, ok := m.records[code]
	if !ok {
		return Record{}, ErrNotFound
	}
	return r, nil
}

// Create adds r if its code is free, in logarithmic time.
func (m *MemoryStore) Create(ctx context.Context, r Record) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, ok := m.records[r.Code]; ok {
		return ErrExists
	}
	if m.records == nil {
		m.records, m.owners = map[string]Record{}, map[string]*timeline{}
	}
	m.records[r.Code] = r
	m.index(&r)
	return nil
}

// Swap replaces the record with r's code if its revision is rev, in
// logarithmic time.
func (m *MemoryStore) Swap(ctx context.Context, rev uint64, r Record) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	old, ok := m.records[r.Code]
	if !ok || old.Revision != rev {
		return ErrConflict
	}
	m.records[r.Code] = r
	if old.Owner != r.Owner || !old.Created.Equal(r.Created) {
		m.unindex(&old)
		m.index(&r)
	}
	return nil
}

func (m *MemoryStore) index(r *Record) {
	t := m.owners[r.Owner]
	if t == nil {
		t = new(timeline)
		m.owners[r.Owner] = t
	}
	t.add(positionOf(r.Link))
}

func (m *MemoryStore) unindex(r *Record) {
	t := m.owners[r.Owner]
	if t.remove(positionOf(r.Link)); len(t.blocks) == 0 {
		delete(m.owners, r.Owner)
	}
}

// List returns a page of the owner's records, in time proportional to its
// length and logarithmic in theirs.
func (m *MemoryStore) List(ctx context.Context, owner string, after Link, n int) ([]Record, error) {
	if err := ctx.Err(); err != nil || n <= 0 {
		return nil, err
	}
	from := positionOf(after)
	if after.Code == "" {
		from.created = math.MaxInt64
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	t := m.owners[owner]
	if t == nil {
		return nil, nil
	}
	page := make([]Record, 0, min(n, len(t.blocks)*blockSize))
	for p := range t.before(from) {
		if page = append(page, m.records[p.code]); len(page) == n {
			break
		}
	}
	return page, nil
}

// All yields the records in no set order. The loop body may call the store.
func (m *MemoryStore) All(ctx context.Context) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		// A map may change between the steps of a range over it, so the lock is
		// held only while stepping.
		m.mu.RLock()
		for _, r := range m.records {
			if ctx.Err() != nil {
				break
			}
			m.mu.RUnlock()
			if !yield(r, nil) {
				return
			}
			m.mu.RLock()
		}
		m.mu.RUnlock()
		if err := ctx.Err(); err != nil {
			yield(Record{}, err)
		}
	}
}

// Sweep drops the records whose KeepUntil is at or before now. It reads every
// record, and lets other calls in as it goes. Once most are gone, it gives
// their memory back.
func (m *MemoryStore) Sweep(ctx context.Context, now time.Time) (int, error) {
	defer m.shrink()
	dropped := 0
	for r, err := range m.All(ctx) {
		if err != nil {
			return dropped, err
		}
		if r.KeepUntil.After(now) {
			continue
		}
		m.mu.Lock()
		if r, ok := m.records[r.Code]; ok && !r.KeepUntil.After(now) {
			delete(m.records, r.Code)
			m.unindex(&r)
			m.dropped++
			dropped++
		}
		m.mu.Unlock()
	}
	return dropped, nil
}

// shrink makes the maps anew if more records have left than remain. A Go map
// keeps the room of its deleted keys.
func (m *MemoryStore) shrink() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.dropped > len(m.records) {
		m.records, m.owners, m.dropped = maps.Collect(maps.All(m.records)), maps.Collect(maps.All(m.owners)), 0
	}
}

// Lease reserves n numbers, in constant time.
func (m *MemoryStore) Lease(ctx context.Context, n uint64) (start uint64, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if n == 0 || n > math.MaxInt64-m.counter {
		return 0, fmt.Errorf("shortener: cannot lease %d numbers from %d", n, m.counter)
	}
	m.counter += n
	return m.counter - n, nil
}
