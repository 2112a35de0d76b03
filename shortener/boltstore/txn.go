package boltstore

import (
	"bytes"
	"cmp"

	bolt "go.etcd.io/bbolt"
)

// A txn is a write transaction that keeps the index and the digest in step with
// the records.
type txn struct {
	links, index, meta *bolt.Bucket

	digest digest
	err    error // a change is half made, so the transaction must not commit
}

func newTxn(tx *bolt.Tx, d digest) *txn {
	t := &txn{links: tx.Bucket(linksBucket), index: tx.Bucket(indexBucket), meta: tx.Bucket(metaBucket), digest: d}
	t.index.FillPercent = appendFill // an owner's new links go at the end of that owner's keys
	return t
}

// replace puts a record in the place of old, which is nil if the code is free.
func (t *txn) replace(old body, r pair) {
	entry := body(r.value[:len(r.value)-sumBytes]).indexEntry(r.key)
	if old == nil {
		t.put(t.index, entry)
	} else if was := old.indexEntry(r.key); !bytes.Equal(was.key, entry.key) {
		t.delete(t.index, was.key)
		t.put(t.index, entry)
	}
	t.put(t.links, r)
}

// remove removes the record old, which has the code.
func (t *txn) remove(code []byte, old body) {
	t.delete(t.index, old.indexEntry(code).key)
	t.delete(t.links, code)
}

func (t *txn) put(b *bolt.Bucket, p pair) {
	if old := b.Get(p.key); old != nil {
		t.subtract(p.key, old)
	}
	t.digest.add(p.value)
	t.err = cmp.Or(t.err, b.Put(p.key, p.value))
}

func (t *txn) delete(b *bolt.Bucket, key []byte) {
	t.subtract(key, b.Get(key))
	t.err = cmp.Or(t.err, b.Delete(key))
}

// subtract takes a value out of the digest. If the value is damaged or missing,
// what was added for it is unknown.
func (t *txn) subtract(key, value []byte) {
	t.digest.remove(value)
	if !isSound(key, value) {
		t.digest.Commit = invalidDigest
	}
}
