package triebench

import (
	"strings"

	radix "github.com/armon/go-radix"
	iradix "github.com/hashicorp/go-immutable-radix/v2"
	"github.com/tidwall/btree"

	"github.com/sysalgo/sysalgo/trie"
)

// A batch is keys in both forms, so that no contender pays to convert them.
type batch struct {
	text  []string
	bytes [][]byte
}

func newBatch(keys []string) batch {
	b := batch{text: keys, bytes: make([][]byte, len(keys))}
	all := []byte(strings.Join(keys, ""))
	for i, key := range keys {
		b.bytes[i], all = all[:len(key):len(key)], all[len(key):]
	}
	return b
}

// A contender is one library's map. Each function works through a batch in a
// loop of its own, and returns a digest of the answers. It is nil if the
// library lacks the operation.
type contender struct {
	name, lesser                 string
	set, get, scan, longest, del func(batch) uint64
	// fork sets the keys in a snapshot of the map, and takes a further snapshot
	// before every nth. Then getForked reads from the last of those.
	fork      func(b batch, n int) uint64
	getForked func(batch) uint64
}

const (
	sysalgo = iota
	goRadix
	immutableRadix
	bTree
	goMap
)

// contenders make empty maps.
var contenders = [...]func() contender{sysalgo: newOurs, goRadix: newRadix, immutableRadix: newImmutable, bTree: newBTree, goMap: newGoMap}

// lightestFirst is the order in which to fill them. Weighing one takes garbage
// collections, which go through all those before it.
var lightestFirst = [...]int{sysalgo, goMap, bTree, goRadix, immutableRadix}

func newOurs() contender {
	m := new(trie.Map[int])
	var forked *trie.Map[int]
	return contender{
		name: "sysalgo",
		fork: func(b batch, n int) uint64 {
			live := m.Snapshot()
			for i, key := range b.text {
				if i%n == 0 {
					forked = live.Snapshot()
				}
				live.Set(key, i)
			}
			return uint64(live.Len() + forked.Len())
		},
		getForked: func(b batch) (sum uint64) {
			for _, key := range b.text {
				v, _ := forked.Get(key)
				sum += uint64(v)
			}
			return sum
		},
		set: func(b batch) uint64 {
			for i, key := range b.text {
				m.Set(key, i)
			}
			return uint64(m.Len())
		},
		get: func(b batch) (sum uint64) {
			for _, key := range b.text {
				v, _ := m.Get(key)
				sum += uint64(v)
			}
			return sum
		},
		scan: func(b batch) (sum uint64) {
			for _, prefix := range b.text {
				for key, v := range m.Prefix(prefix) {
					sum = mix(sum, key, v)
				}
			}
			return sum
		},
		longest: func(b batch) (sum uint64) {
			for _, s := range b.text {
				key, v, _ := m.LongestPrefix(s)
				sum = mix(sum, key, v)
			}
			return sum
		},
		del: func(b batch) uint64 {
			for _, key := range b.text {
				m.Delete(key)
			}
			return uint64(m.Len())
		},
	}
}

// mix adds an entry to a digest that depends on the order. It reads the key's
// last byte, so that a scan pays for fetching the keys that it yields.
func mix[K string | []byte](sum uint64, key K, v int) uint64 {
	if len(key) > 0 {
		sum += uint64(key[len(key)-1])
	}
	return 3*sum + uint64(v)
}

func newRadix() contender {
	t := radix.New()
	return contender{
		name: "armon/go-radix",
		set: func(b batch) uint64 {
			for i, key := range b.text {
				t.Insert(key, i)
			}
			return uint64(t.Len())
		},
		get: func(b batch) (sum uint64) {
			for _, key := range b.text {
				if v, ok := t.Get(key); ok {
					sum += uint64(v.(int))
				}
			}
			return sum
		},
		scan: func(b batch) (sum uint64) {
			for _, prefix := range b.text {
				t.WalkPrefix(prefix, func(key string, v any) bool {
					sum = mix(sum, key, v.(int))
					return false
				})
			}
			return sum
		},
		longest: func(b batch) (sum uint64) {
			for _, s := range b.text {
				key, boxed, _ := t.LongestPrefix(s)
				v, _ := boxed.(int)
				sum = mix(sum, key, v)
			}
			return sum
		},
		del: func(b batch) uint64 {
			for _, key := range b.text {
				t.Delete(key)
			}
			return uint64(t.Len())
		},
	}
}

func newImmutable() contender {
	t := iradix.New[int]()
	var forked *iradix.Tree[int]
	return contender{
		name: "hashicorp/go-immutable-radix",
		fork: func(b batch, n int) uint64 {
			txn := t.Txn()
			for i, key := range b.bytes {
				if i%n == 0 {
					forked = txn.CommitOnly()
					txn = forked.Txn()
				}
				txn.Insert(key, i)
			}
			return uint64(txn.CommitOnly().Len() + forked.Len())
		},
		getForked: func(b batch) (sum uint64) {
			for _, key := range b.bytes {
				v, _ := forked.Get(key)
				sum += uint64(v)
			}
			return sum
		},
		set: func(b batch) uint64 {
			txn := t.Txn()
			for i, key := range b.bytes {
				txn.Insert(key, i)
			}
			t = txn.CommitOnly()
			return uint64(t.Len())
		},
		get: func(b batch) (sum uint64) {
			for _, key := range b.bytes {
				v, _ := t.Get(key)
				sum += uint64(v)
			}
			return sum
		},
		scan: func(b batch) (sum uint64) {
			for _, prefix := range b.bytes {
				t.Root().WalkPrefix(prefix, func(key []byte, v int) bool {
					sum = mix(sum, key, v)
					return false
				})
			}
			return sum
		},
		longest: func(b batch) (sum uint64) {
			for _, s := range b.bytes {
				key, v, _ := t.Root().LongestPrefix(s)
				sum = mix(sum, key, v)
			}
			return sum
		},
		del: func(b batch) uint64 {
			txn := t.Txn()
			for _, key := range b.bytes {
				txn.Delete(key)
			}
			t = txn.CommitOnly()
			return uint64(t.Len())
		},
	}
}

func newBTree() contender {
	t := new(btree.Map[string, int])
	var forked *btree.Map[string, int]
	return contender{
		name: "tidwall/btree",
		fork: func(b batch, n int) uint64 {
			live := t.Copy()
			for i, key := range b.text {
				if i%n == 0 {
					forked = live.Copy()
				}
				live.Set(key, i)
			}
			return uint64(live.Len() + forked.Len())
		},
		getForked: func(b batch) (sum uint64) {
			for _, key := range b.text {
				v, _ := forked.Get(key)
				sum += uint64(v)
			}
			return sum
		},
		set: func(b batch) uint64 {
			for i, key := range b.text {
				t.Set(key, i)
			}
			return uint64(t.Len())
		},
		get: func(b batch) (sum uint64) {
			for _, key := range b.text {
				v, _ := t.Get(key)
				sum += uint64(v)
			}
			return sum
		},
		scan: func(b batch) (sum uint64) {
			for _, prefix := range b.text {
				t.Ascend(prefix, func(key string, v int) bool {
					if !strings.HasPrefix(key, prefix) {
						return false
					}
					sum = mix(sum, key, v)
					return true
				})
			}
			return sum
		},
		del: func(b batch) uint64 {
			for _, key := range b.text {
				t.Delete(key)
			}
			return uint64(t.Len())
		},
	}
}

func newGoMap() contender {
	m := map[string]int{}
	return contender{
		name: "Go map", lesser: "keeps no order",
		set: func(b batch) uint64 {
			for i, key := range b.text {
				m[key] = i
			}
			return uint64(len(m))
		},
		get: func(b batch) (sum uint64) {
			for _, key := range b.text {
				sum += uint64(m[key])
			}
			return sum
		},
		del: func(b batch) uint64 {
			for _, key := range b.text {
				delete(m, key)
			}
			return uint64(len(m))
		},
	}
}
