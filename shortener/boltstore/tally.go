package boltstore

import (
	"encoding/binary"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// A tally sums up the values outside the meta bucket, and every commit saves
// it. A copy of a file that was being written has pages from several commits.
// Each may be sound and the tree well formed, but they do not add up.
type tally struct {
	Values uint64
	Sum    uint64 // of their checksums
}

func (t *tally) add(value []byte)    { t.Values, t.Sum = t.Values+1, t.Sum+uint64(storedSum(value)) }
func (t *tally) remove(value []byte) { t.Values, t.Sum = t.Values-1, t.Sum-uint64(storedSum(value)) }

// A stamp is a tally as it is saved.
type stamp struct {
	Tally  tally
	Commit uint64 // the one that saved it, or unsure
}

// unsure marks a tally that need not match its file.
const unsure = 0

func getStamp(meta *bolt.Bucket) (s stamp, err error) {
	body, err := unseal(tallyKey, meta.Get(tallyKey), binary.Size(s))
	if err == nil {
		_, err = binary.Decode(body, binary.LittleEndian, &s)
	}
	return s, err
}

func putStamp(meta *bolt.Bucket, s stamp) error {
	body, err := binary.Append(nil, binary.LittleEndian, s)
	if err != nil {
		return err
	}
	return meta.Put(tallyKey, seal(tallyKey, body))
}

// checkTally compares the saved tally with what the walk found. Unless they
// differ because the file is torn, it reports whether they differ, in which case
// the index is not to be trusted.
func checkTally(tx *bolt.Tx, t *tree) (differs bool, err error) {
	meta := tx.Bucket(metaBucket)
	saved, err := getStamp(meta)
	if err != nil {
		return false, err
	}
	found := t.tally
	c := meta.Cursor()
	for key, value := c.First(); key != nil; key, value = c.Next() {
		found.remove(value)
	}
	switch {
	case found == saved.Tally:
		return false, nil
	case saved.Commit == unsure:
	case saved.Commit < t.header.Commit && t.hasFreeList(): // another program has committed
	case found.Values == saved.Tally.Values && hasDamagedValue(tx):
	default:
		return false, fmt.Errorf("%w: its pages are from different moments, as in a copy of a file that was being written", ErrCorrupt)
	}
	return true, nil
}

func hasDamagedValue(tx *bolt.Tx) bool {
	return nil != tx.ForEach(func(_ []byte, b *bolt.Bucket) error {
		return b.ForEach(func(key, value []byte) error {
			_, err := unseal(key, value, 0)
			return err
		})
	})
}
