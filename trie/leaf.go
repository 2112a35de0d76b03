package trie

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sort"
	"strings"
)

const (
	leafKeys  = 64           // a leaf splits rather than hold more
	mergeKeys = leafKeys / 2 // leaves join when they hold no more than this together

	// A longer key has an allocation of its own, so that repacking a leaf
	// copies a bounded number of bytes.
	maxPackedKey = 256
)

// A leaf holds 1 to leafKeys entries in key order.
//
// A lookup scans the tags, and so reads one entry and one key as a rule. The
// keys' bytes lie together in text, which is only ever appended to or replaced.
// That lets an iterator hand out each key as a string with no copy.
type leaf[V any] struct {
	entries []entry[V]
	tags    [leafKeys]byte // tagOf each entry's key
	text    strings.Builder
	packed  int // bytes of text that belong to keys still here
}

type entry[V any] struct {
	key   string
	value V
}

var tagSeed = maphash.MakeSeed()

// tagOf returns a one-byte hash of key. It affects speed, never a result.
func tagOf(key string) byte {
	return byte(maphash.String(tagSeed, key))
}

// find returns the place of key, or -1.
func (l *leaf[V]) find(key string, tag byte) int {
	tags := l.tags[:len(l.entries)]
	for i := 0; ; i++ {
		skip := bytes.IndexByte(tags[i:], tag)
		if skip < 0 {
			return -1
		}
		if i += skip; l.entries[i].key == key {
			return i
		}
	}
}

// search returns the number of keys less than key.
// Every key here must share its first depth bytes with key.
func (l *leaf[V]) search(key string, depth int) int {
	key = key[depth:]
	lo, hi := 0, len(l.entries)
	for lo < hi {
		if mid := (lo + hi) / 2; l.entries[mid].key[depth:] < key {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// searchPast is like search, but counts key itself too.
func (l *leaf[V]) searchPast(key string, depth int) int {
	i := l.search(key, depth)
	if i < len(l.entries) && l.entries[i].key == key {
		i++
	}
	return i
}

// countLeading returns how many of the sorted entries start with p.
// None may be less than p.
func countLeading[V any](entries []entry[V], p string) int {
	n := len(entries)
	if n == 0 || strings.HasPrefix(entries[n-1].key, p) {
		return n
	}
	return sort.Search(n-1, func(i int) bool { return !strings.HasPrefix(entries[i].key, p) })
}

// longestPrefix returns the entry with the longest key that s starts with, or
// nil. The prefixes of s sort before it, the longest nearest, and none is
// longer than what s shares with a key that lies between them.
func (l *leaf[V]) longestPrefix(s string, depth int) *entry[V] {
	for i := l.searchPast(s, depth) - 1; i >= 0; i-- {
		e := &l.entries[i]
		if len(e.key) > len(s) {
			continue
		}
		s = s[:depth+commonPrefixLen(e.key[depth:], s[depth:])]
		if len(s) == len(e.key) {
			return e
		}
	}
	return nil
}

// insert puts a copy of key at place i. The leaf must not be full.
func (l *leaf[V]) insert(i int, key string, tag byte, v V) {
	n := len(l.entries)
	if n == cap(l.entries) {
		l.entries = withRoom(l.entries)
	}
	e := entry[V]{l.keep(key), v}
	l.entries = l.entries[:n+1]
	copy(l.entries[i+1:], l.entries[i:])
	copy(l.tags[i+1:], l.tags[i:n])
	l.entries[i], l.tags[i] = e, tag
}

// withRoom copies entries to an array with some space to spare.
// It spares less than append would, since most of a Map's memory is here.
func withRoom[V any](entries []entry[V]) []entry[V] {
	n := len(entries)
	return append(slices.Grow([]entry[V](nil), min(n+n/3+1, leafKeys)), entries...)
}

// keep returns the leaf's own copy of key.
func (l *leaf[V]) keep(key string) string {
	if len(key) > maxPackedKey {
		return strings.Clone(key)
	}
	if l.text.Cap()-l.text.Len() < len(key) {
		l.repack(len(key) + l.packed/3)
	}
	return l.pack(key)
}

// pack appends key to the text and returns it as it lies there.
func (l *leaf[V]) pack(key string) string {
	at := l.text.Len()
	l.text.WriteString(key)
	l.packed += len(key)
	return l.text.String()[at:]
}

// repack moves the keys to a new text, with space for spare bytes more.
func (l *leaf[V]) repack(spare int) {
	l.text.Reset()
	l.text.Grow(packedLen(l.entries) + spare)
	l.packed = 0
	for i := range l.entries {
		if e := &l.entries[i]; len(e.key) <= maxPackedKey {
			e.key = l.pack(e.key)
		}
	}
}

// packedLen returns how many bytes of text the keys of entries need.
func packedLen[V any](entries []entry[V]) int {
	n := 0
	for i := range entries {
		if size := len(entries[i].key); size <= maxPackedKey {
			n += size
		}
	}
	return n
}

// remove deletes entries lo to hi-1.
func (l *leaf[V]) remove(lo, hi int) {
	l.packed -= packedLen(l.entries[lo:hi])
	copy(l.tags[lo:], l.tags[hi:])
	l.entries = shrunk(slices.Delete(l.entries, lo, hi))
	if l.packed < l.text.Cap()/3 {
		l.repack(0)
	}
}

// middle returns the place nearest the middle of the leaf where the byte at
// depth changes. There must be one.
func (l *leaf[V]) middle(depth int) int {
	changes := func(i int) bool {
		a, b := l.entries[i-1].key, l.entries[i].key
		return len(a) == depth || a[depth] != b[depth]
	}
	for lo, hi := len(l.entries)/2, len(l.entries)/2; ; lo, hi = lo-1, hi+1 {
		if changes(hi) {
			return hi
		}
		if changes(lo) {
			return lo
		}
	}
}

// splitOff moves the entries from place i onwards to a new leaf.
func (l *leaf[V]) splitOff(i int) *leaf[V] {
	right := &leaf[V]{entries: withRoom(l.entries[i:])}
	copy(right.tags[:], l.tags[i:])
	right.repack(packedLen(right.entries) / 3)
	l.entries = withRoom(l.entries[:i])
	l.repack(packedLen(l.entries) / 3)
	return right
}

// gather returns a new leaf with the entries of neighbouring children, none of
// which is a branch.
func gather[V any](children ...child[V]) *leaf[V] {
	l := new(leaf[V])
	for _, c := range children {
		if c.leaf != nil {
			copy(l.tags[len(l.entries):], c.leaf.tags[:])
			l.entries = append(l.entries, c.leaf.entries...)
		}
	}
	l.repack(0)
	return l
}
