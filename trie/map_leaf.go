package trie

import (
	"bytes"
	"hash/maphash"
	"sort"
	"strings"
)

const (
	leafKeys  = 128          // a leaf splits rather than hold more
	mergeKeys = leafKeys / 2 // leaves join when they hold no more than this together

	// A key of this length or more has an allocation of its own. That bounds a
	// leaf's text, so offsets fit in 16 bits and repacking it is cheap.
	longKey = 255
)

// A leaf holds 1 to leafKeys keys and their values. They fill slots as they come,
// so an insertion moves no value. A key's place is its position in key order.
//
// A lookup scans the slots for the key's mark, then fetches one key and its
// value at the same time: two waits for memory in all. Short keys lie together
// in text, which is only ever appended to or replaced. That lets an iterator
// hand out each as a string with no copy, and leaves the garbage collector no
// pointers to follow.
type leaf[V any] struct {
	values []V // by slot
	text   strings.Builder
	long   []string
	packed int // bytes of text that belong to keys still here
	slots  [leafKeys]keySlot
	order  [leafKeys]uint8 // the slot at each place
}

// A keySlot says where a key is: at an offset in text or, if it is long, at an
// index in long.
type keySlot struct {
	mark keyMark
	at   uint16
}

// A keyMark is a byte of a key's hash, above a byte of its length, capped at
// longKey. The hash affects speed, never a result.
type keyMark uint16

var markSeed = maphash.MakeSeed()

func markOf(key string) keyMark {
	return keyMark(maphash.String(markSeed, key)<<8) | keyMark(min(len(key), longKey))
}

func (s keySlot) size() int { return int(s.mark & 0xff) }

func (s keySlot) key(text string, long []string) string {
	if s.size() == longKey {
		return long[s.at]
	}
	return text[s.at:][:s.size()]
}

func (l *leaf[V]) len() int { return len(l.values) }

// key returns the key at place i.
func (l *leaf[V]) key(i int) string { return l.slots[l.order[i]].key(l.text.String(), l.long) }

// value returns the value at place i.
func (l *leaf[V]) value(i int) V { return l.values[l.order[i]] }

// place returns the place of the key in a slot.
func (l *leaf[V]) place(slot int) int { return bytes.IndexByte(l.order[:], uint8(slot)) }

// find returns the slot of key, or -1.
func (l *leaf[V]) find(key string, mark keyMark) int {
	for i, s := range l.slots[:l.len()] {
		if s.mark == mark && s.key(l.text.String(), l.long) == key {
			return i
		}
	}
	return -1
}

// prefetch reads from each cache line that a search and an insertion may need.
// The reads do not depend on each other, as a search's do, so their misses
// overlap. The results mean nothing, but without them the compiler would drop them.
//
//go:noinline
func (l *leaf[V]) prefetch() (sum byte, last V) {
	const line, worthwhile = 64, 2048
	for i := 0; i < leafKeys; i += line / 4 {
		sum += byte(l.slots[i].at) + l.order[i]
	}
	if text := l.text.String(); len(text) <= worthwhile {
		for i := 0; i < len(text); i += line {
			sum += text[i]
		}
	}
	return sum, l.values[l.len()-1]
}

// search returns the number of keys less than key.
// Every key here must share its first depth bytes with key.
func (l *leaf[V]) search(key string, depth int) int {
	l.prefetch()
	return l.bisect(key, depth)
}

// bisect is search, for a leaf that is in the cache already.
func (l *leaf[V]) bisect(key string, depth int) int {
	key = key[depth:]
	lo, hi := 0, l.len()
	for lo < hi {
		if mid := (lo + hi) / 2; l.key(mid)[depth:] < key {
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
	if i < l.len() && l.key(i) == key {
		i++
	}
	return i
}

// prefixEnd returns the first place from lo onwards whose key does not start
// with p. None of those keys may be less than p.
func (l *leaf[V]) prefixEnd(lo int, p string) int {
	n := l.len()
	if lo == n || p == "" || strings.HasPrefix(l.key(n-1), p) {
		return n
	}
	return lo + sort.Search(n-1-lo, func(i int) bool { return !strings.HasPrefix(l.key(lo+i), p) })
}

// longestPrefix returns the place of the longest key that s starts with, or -1.
// The prefixes of s sort before it, the longest nearest, and none is longer
// than what s shares with a key that lies between them.
func (l *leaf[V]) longestPrefix(s string, depth int) int {
	for i := l.searchPast(s, depth) - 1; i >= 0; i-- {
		if key := l.key(i); len(key) <= len(s) {
			s = s[:depth+commonPrefixLen(key[depth:], s[depth:])]
			if len(s) == len(key) {
				return i
			}
		}
	}
	return -1
}
