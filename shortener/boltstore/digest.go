package boltstore

import (
	"encoding/binary"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// A digest is a checksum of the values outside the meta bucket, and every commit
// saves it. A copy of a file that was being written has pages from several
// commits. Each may be sound and the tree well formed, but the digest will not match.
type digest struct {
	Values uint64
	Sum    uint64 // of their checksums
	Commit uint64 // the transaction that saved it, or invalidDigest
}

// invalidDigest in place of a transaction makes the next Open rebuild the index
// and the digest.
const invalidDigest = 0

func (d *digest) add(value []byte)    { d.Values, d.Sum = d.Values+1, d.Sum+uint64(storedSum(value)) }
func (d *digest) remove(value []byte) { d.Values, d.Sum = d.Values-1, d.Sum-uint64(storedSum(value)) }

func getDigest(meta *bolt.Bucket) (d digest, err error) {
	content, err := verify(digestKey, meta.Get(digestKey), binary.Size(d))
	if err == nil {
		_, err = binary.Decode(content, binary.LittleEndian, &d)
	}
	return d, err
}

func putDigest(meta *bolt.Bucket, d digest) error {
	content, _ := binary.Append(nil, binary.LittleEndian, d) // every field has a fixed size
	return meta.Put(digestKey, withChecksum(digestKey, content))
}

var errTorn = fmt.Errorf("%w: its pages are from different moments, as in a copy of a file that was being written", ErrCorrupt)

// checkDigest compares the saved digest with that of all the file's values. If
// they differ for a harmless reason, the index must be rebuilt. Any other
// difference means that the file is a torn copy.
func checkDigest(tx *bolt.Tx, found digest, hasFreeList bool) (needsRebuild bool, err error) {
	meta := tx.Bucket(metaBucket)
	saved, err := getDigest(meta)
	if err != nil {
		return false, err
	}
	eachValue(meta, func(_, value []byte) { found.remove(value) })
	switch {
	case saved.Commit == invalidDigest:
	case found.Values == saved.Values && found.Sum == saved.Sum:
		return false, nil
	case saved.Commit < uint64(tx.ID()) && hasFreeList: // another program has committed
	case found.Values == saved.Values && hasDamagedValue(tx):
	default:
		return false, errTorn
	}
	return true, nil
}

func hasDamagedValue(tx *bolt.Tx) (damaged bool) {
	eachValue(tx.Cursor().Bucket(), func(key, value []byte) { damaged = damaged || !isSound(key, value) })
	return damaged
}

// eachValue visits the values in a bucket and in the buckets within it.
func eachValue(b *bolt.Bucket, visit func(key, value []byte)) {
	c := b.Cursor()
	for key, value := c.First(); key != nil; key, value = c.Next() {
		if value == nil {
			eachValue(b.Bucket(key), visit)
		} else {
			visit(key, value)
		}
	}
}
