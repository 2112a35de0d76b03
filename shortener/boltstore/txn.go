package boltstore

import (
	"slices"

	bolt "go.etcd.io/bbolt"
)

// These two buckets grow at their ends, so a page that splits is left nearly full.
const indexFill, logFill = 0.9, 1

// A txn is a write transaction. It changes nothing in memory: the store takes
// over its stamp, and the log its entries and round, once it has committed.
type txn struct {
	links, index, logBucket, meta *bolt.Bucket

	stamp stamp
	log   *log

	added   []*entry
	latest  map[string]*entry // of added, by code
	round   round
	dropped int // entries at the start of the log
}

func newTxn(tx *bolt.Tx, s stamp, l *log) *txn {
	t := &txn{
		links: tx.Bucket(linksBucket), index: tx.Bucket(indexBucket), logBucket: tx.Bucket(logBucket), meta: tx.Bucket(metaBucket),
		stamp: s, log: l, latest: make(map[string]*entry), round: l.round,
	}
	t.index.FillPercent, t.logBucket.FillPercent = indexFill, logFill
	return t
}

// logged returns the latest entry for a code, if the log has one.
func (t *txn) logged(code string) (e *entry, ok bool) {
	if e, ok = t.latest[code]; ok {
		return e, true
	}
	e, ok = t.log.latest[code]
	return e, ok && (t.dropped == 0 || e.serial > t.log.entries[t.dropped-1].serial)
}

// find returns the body of the record with a code, or shortener.ErrNotFound.
func (t *txn) find(code string) (body, error) {
	if e, ok := t.logged(code); ok {
		return e.body()
	}
	return find(t.links.Cursor(), []byte(code))
}

// append adds e to the log.
func (t *txn) append(e *entry) error {
	e.serial = t.log.next + uint64(len(t.added))
	key := e.logKey()
	value := seal(key, slices.Concat(e.value))
	if err := t.logBucket.Put(key, value); err != nil {
		return err
	}
	t.stamp.Tally.add(value)
	t.added, t.latest[e.code] = append(t.added, e), e
	return nil
}

// file takes the round forward by so many bytes of records, and begins one if
// need be. It does nothing once it has ended one.
func (t *txn) file(bytes int) error {
	if t.dropped > 0 {
		return nil
	}
	r := &t.round
	if len(r.entries) == 0 {
		*r = t.log.newRound(max(bytes, t.log.roundBytes))
	}
	// An entry that has been overruled is left out. The next round files the later one.
	isLatest := func(e *entry) bool { latest, _ := t.logged(e.code); return latest == e }
	for left := bytes; left > 0 && len(r.links) > 0; r.links = r.links[1:] {
		if e := r.links[0]; isLatest(e) {
			if err := t.put(t.links, []byte(e.code), e.value); err != nil {
				return err
			}
			left -= e.size()
		}
	}
	for left := bytes; left > 0 && len(r.index) > 0; r.index = r.index[1:] {
		if e := r.index[0]; isLatest(e) {
			key := []byte(e.indexKey)
			if err := t.put(t.index, key, seal(key, nil)); err != nil {
				return err
			}
			left -= e.size()
		}
	}
	if len(r.links) > 0 || len(r.index) > 0 {
		return nil
	}
	for _, e := range r.entries {
		if err := t.delete(t.logBucket, e.logKey()); err != nil {
			return err
		}
	}
	t.dropped, t.round = len(r.entries), round{}
	return nil
}

func (t *txn) put(b *bolt.Bucket, key, value []byte) error {
	old := b.Get(key)
	if old != nil && slices.Equal(old, value) {
		return nil // which spares the page
	}
	if err := b.Put(key, value); err != nil {
		return err
	}
	t.untally(key, old)
	t.stamp.Tally.add(value)
	return nil
}

func (t *txn) delete(b *bolt.Bucket, key []byte) error {
	old := b.Get(key)
	if err := b.Delete(key); err != nil {
		return err
	}
	t.untally(key, old)
	return nil
}

// untally takes out the value that a key had, if it had one.
func (t *txn) untally(key, value []byte) {
	if value == nil {
		return
	}
	if _, err := unseal(key, value, 0); err != nil {
		t.stamp.Commit = unsure // its checksum may not be the one that was added
	}
	t.stamp.Tally.remove(value)
}
