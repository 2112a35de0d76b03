package shortener

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/trie"
)

// A MemoryStore is a [Store], [Sweeper] and [Leaser] in a Go map. Its
// links end with the process. The zero MemoryStore is empty and ready to use,
// and goroutines may share it.
type MemoryStore struct {
	noJSON
	mu      sync.RWMutex
	records map[string]Record
	byOwner trie.Map[struct{}] // each record's indexKey
	dropped int                // since the map was made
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

// Create adds r if its code is free.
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
		m.records = map[string]Record{}
	}
	m.records[r.Code] = r
	m.byOwner.Set(indexKey(r.Owner, r.Link), struct{}{})
	return nil
}

// Swap replaces the record with r's code if its revision is rev.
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
		m.byOwner.Delete(indexKey(old.Owner, old.Link))
		m.byOwner.Set(indexKey(r.Owner, r.Link), struct{}{})
	}
	return nil
}

// indexKey returns a key that sorts links by owner, then by time and then by
// code. The owner ends in 0xff, a byte that UTF-8 never has.
func indexKey(owner string, l Link) string {
	key := append(append(make([]byte, 0, 64), owner...), 0xff)
	key = binary.BigEndian.AppendUint64(key, uint64(l.Created.UnixMilli())^1<<63)
	return string(append(key, l.Code...))
}

// List returns a page of the owner's records, in time proportional to n.
func (m *MemoryStore) List(ctx context.Context, owner string, after Link, n int) (page []Record, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	prefix, from := owner+"\xff", indexKey(owner, after)
	if after.Code == "" {
		from = prefix + "\xff"
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	for key := range m.byOwner.BackwardFrom(from) {
		if len(page) >= n || !strings.HasPrefix(key, prefix) {
			break
		}
		if key != from {
			page = append(page, m.records[key[len(prefix)+8:]]) // the code follows the time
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
			m.byOwner.Delete(indexKey(r.Owner, r.Link))
			m.dropped++
			dropped++
		}
		m.mu.Unlock()
	}
	return dropped, nil
}

// shrink rebuilds the map if more records have left than remain, because a Go map
// never gives memory back.
func (m *MemoryStore) shrink() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.dropped > len(m.records) {
		m.records, m.dropped = maps.Collect(maps.All(m.records)), 0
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
