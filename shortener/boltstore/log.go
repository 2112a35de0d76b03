package boltstore

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// Codes are random, so a record that went straight to its place would cost a
// leaf and most of a branch, and as much again in the index. A write goes to the
// end of the log instead, where one page takes dozens.
//
// Once the log is long enough, a round begins. It files the log's oldest records
// in links and index in the order of their keys, so that they share branches and
// often leaves, and then drops them from the log. Commits take it forward at the
// pace at which the log grows, which stays between one and two rounds long.
//
// No progress is saved, since the log's length tells it. After a crash the same
// round begins again, and what it had filed costs only a lookup.
const (
	roundBytes = 2 << 20
	roundSteps = 64 // a commit files one at least, if it files anything
)

// An entry is a write in the log. It does not change once it is there.
type entry struct {
	serial   uint64
	code     string
	value    []byte // as in the links bucket, and as yet unchecked
	indexKey string // "" if the value is damaged
}

func newEntry(key, value []byte) *entry {
	b, err := bodyOf(key, value)
	if err != nil {
		return &entry{code: string(key), value: value}
	}
	indexKey := b.indexKey(key)
	return &entry{code: codeIn(indexKey), value: value, indexKey: indexKey}
}

func (e *entry) body() (body, error) { return bodyOf([]byte(e.code), e.value) }
func (e *entry) size() int           { return len(e.code) + len(e.value) }

// logKey returns the serial, the code, and a checksum of both. With that, the
// code of a damaged record is known for sure. It is big-endian, since a CRC that
// is followed by itself in its own order would cancel out of the seal.
func (e *entry) logKey() []byte {
	key := make([]byte, 0, numberBytes+len(e.code)+sumBytes)
	key = append(binary.BigEndian.AppendUint64(key, e.serial), e.code...)
	return binary.BigEndian.AppendUint32(key, checksum(key, nil))
}

func parseEntry(key, value []byte) (*entry, error) {
	n := len(key) - sumBytes
	if n <= numberBytes || binary.BigEndian.Uint32(key[n:]) != checksum(key[:n], nil) || len(value) < sumBytes {
		return nil, fmt.Errorf("%w: a key in the log fails its checksum", ErrCorrupt)
	}
	e := newEntry(key[numberBytes:n], slices.Clone(value[:len(value)-sumBytes]))
	e.serial = binary.BigEndian.Uint64(key)
	return e, nil
}

func byCode(a, b *entry) int     { return strings.Compare(a.code, b.code) }
func byIndexKey(a, b *entry) int { return strings.Compare(a.indexKey, b.indexKey) }

// A log is the log bucket, as it stands after the last commit, in memory.
//
// A reader asks the log first, and begins its transaction afterwards. An entry
// that it does not find has then been filed by a commit that it sees.
type log struct {
	mu      sync.RWMutex      // the holder of the turn reads without it
	latest  map[string]*entry // by code
	indexed []*entry          // those of latest that have an index key, in its order
	entries []*entry          // oldest first
	next    uint64            // the serial of the next entry

	// These are for the holder of the turn alone.
	bytes      int // in entries
	round      round
	roundBytes int // tests set a smaller one
	owed       int // bytes that the round has fallen behind by
}

// A round files the oldest entries of the log. The zero round is not under way.
type round struct {
	entries []*entry // to be dropped at its end
	links   []*entry // yet to be filed there, by code
	index   []*entry // likewise, by index key
}

// load reads the bucket, which is nil in a file that has none yet.
func (l *log) load(bucket *bolt.Bucket) error {
	var entries []*entry
	if bucket != nil {
		err := bucket.ForEach(func(key, value []byte) error {
			e, err := parseEntry(key, value)
			entries = append(entries, e)
			return err
		})
		if err != nil {
			return err
		}
	}
	l.latest, l.entries, l.roundBytes = make(map[string]*entry, len(entries)), make([]*entry, 0, len(entries)), roundBytes
	for _, e := range entries {
		l.append(e)
	}
	l.indexed = slices.DeleteFunc(entries, func(e *entry) bool { return e.indexKey == "" || !l.isLatest(e) })
	slices.SortFunc(l.indexed, byIndexKey)
	return nil
}

func (l *log) append(e *entry) {
	l.latest[e.code] = e
	l.entries, l.bytes, l.next = append(l.entries, e), l.bytes+e.size(), e.serial+1
}

func (l *log) stepBytes() int { return l.roundBytes / roundSteps }

func (l *log) isLatest(e *entry) bool { return l.latest[e.code] == e }

func (l *log) get(code string) (e *entry, ok bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	e, ok = l.latest[code]
	return e, ok
}

// serials returns the serial of the oldest entry, and of the one yet to come.
func (l *log) serials() (start, end uint64) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if len(l.entries) == 0 {
		return l.next, l.next
	}
	return l.entries[0].serial, l.next
}

// sorted returns the latest entry for each code, in the order of the codes.
func (l *log) sorted() []*entry {
	l.mu.RLock()
	entries := slices.AppendSeq(make([]*entry, 0, len(l.latest)), maps.Values(l.latest))
	l.mu.RUnlock()
	slices.SortFunc(entries, byCode)
	return entries
}

// between returns the last n entries with an index key from low and below high.
func (l *log) between(low, high string, n int) []*entry {
	l.mu.RLock()
	defer l.mu.RUnlock()
	start, end := l.search(low), l.search(high)
	return slices.Clone(l.indexed[max(start, end-n):end])
}

func (l *log) search(indexKey string) int {
	i, _ := slices.BinarySearchFunc(l.indexed, indexKey, func(e *entry, key string) int { return strings.Compare(e.indexKey, key) })
	return i
}

// newRound returns a round of the oldest entries, up to so many bytes. It has one
// at least, if the log does.
func (l *log) newRound(bytes int) round {
	var r round
	for i, e := range l.entries {
		if bytes -= e.size(); bytes < 0 && i > 0 {
			break
		}
		r.entries = l.entries[:i+1]
	}
	if len(r.entries) == 0 {
		return r
	}
	last := r.entries[len(r.entries)-1].serial
	r.links = slices.SortedFunc(slices.Values(r.entries), byCode)
	r.index = slices.DeleteFunc(slices.Clone(l.indexed), func(e *entry) bool { return e.serial > last })
	return r
}

// reckon sets what a round that has yet to begin is behind by.
func (l *log) reckon() { l.owed = max(0, l.bytes-l.roundBytes) }

// publish does in memory what a transaction has committed.
func (l *log) publish(t *txn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.round = t.round
	if t.dropped > 0 {
		l.drop(t.dropped)
	}
	for _, e := range t.added {
		if old, ok := l.latest[e.code]; ok && old.indexKey == e.indexKey {
			l.indexed[l.search(e.indexKey)] = e
		} else {
			if ok && old.indexKey != "" {
				i := l.search(old.indexKey)
				l.indexed = slices.Delete(l.indexed, i, i+1)
			}
			l.indexed = slices.Insert(l.indexed, l.search(e.indexKey), e)
		}
		l.append(e)
		if l.bytes >= l.roundBytes {
			l.owed += e.size()
		}
	}
}

// drop forgets the n oldest entries.
func (l *log) drop(n int) {
	for _, e := range l.entries[:n] {
		l.bytes -= e.size()
		if l.isLatest(e) {
			delete(l.latest, e.code)
		}
	}
	last := l.entries[n-1].serial
	l.indexed = slices.DeleteFunc(l.indexed, func(e *entry) bool { return e.serial <= last })
	l.entries = slices.Clone(l.entries[n:])
	l.reckon()
}
