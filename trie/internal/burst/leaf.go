package burst

import (
	"bytes"
	"hash/maphash"
	"slices"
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
// A lookup scans the slots for the key's tag, then fetches one key and its
// value at the same time: two waits for memory in all. Short keys lie together
// in text, which is only ever appended to or replaced. That lets an iterator
// hand out each as a string with no copy, and leaves the garbage collector no
// pointers to follow.
//
// A search for a place compares heads, which are four bytes of each key, and
// fetches whole keys only where the heads are equal.
type leaf[V any] struct {
	values []V // by slot
	text   string
	owner  owner
	buf    strings.Builder // holds text, or nothing while that is shared
	long   []string
	packed int // bytes of text that belong to keys still here
	depth  int // the length of the parent's prefix, which every key starts with
	slots  [leafKeys]keySlot
	order  [leafKeys]uint8  // the slot at each place
	heads  [leafKeys]uint32 // the head of the key at each place
}

// A keySlot says where a key is: at an offset in text or, if it is long, at an
// index in long.
type keySlot struct {
	tag keyTag
	at  uint16
}

// A keyTag is a byte of a key's hash, above a byte of its length, capped at
// longKey. The hash affects speed, never a result.
type keyTag uint16

var tagSeed = maphash.MakeSeed()

func tagOf(key string) keyTag {
	return keyTag(maphash.String(tagSeed, key)<<8) | keyTag(min(len(key), longKey))
}

// headOf returns the four bytes of key from depth onwards, padded with zeros.
// Heads are in the order of their keys, except that they may tie.
func headOf(key string, depth int) uint32 {
	if key = key[depth:]; len(key) >= 4 {
		return uint32(key[0])<<24 | uint32(key[1])<<16 | uint32(key[2])<<8 | uint32(key[3])
	}
	var head uint32
	for i := range len(key) {
		head |= uint32(key[i]) << (24 - 8*i)
	}
	return head
}

func (s keySlot) size() int { return int(s.tag & 0xff) }

func (s keySlot) key(text string, long []string) string {
	if s.size() == longKey {
		return long[s.at]
	}
	return text[s.at:][:s.size()]
}

func (l *leaf[V]) len() int { return len(l.values) }

// key returns the key at place i.
func (l *leaf[V]) key(i int) string { return l.slots[l.order[i]].key(l.text, l.long) }

// value returns the value at place i.
func (l *leaf[V]) value(i int) V { return l.values[l.order[i]] }

// place returns the place of the key in a slot.
func (l *leaf[V]) place(slot int) int { return bytes.IndexByte(l.order[:], uint8(slot)) }

// find returns the slot of key, or -1.
func (l *leaf[V]) find(key string, tag keyTag) int {
	for i, s := range l.slots[:l.len()] {
		if s.tag == tag && s.key(l.text, l.long) == key {
			return i
		}
	}
	return -1
}

// prefetch reads from each cache line that a search needs. The reads do not
// depend on each other, as a search's do, so their misses overlap.
// The result means nothing, but without it the compiler would drop them.
//
//go:noinline
func (l *leaf[V]) prefetch() (sum uint32) {
	const headsInLine = 16
	for i := 0; i < leafKeys; i += headsInLine {
		sum += l.heads[i] + uint32(l.order[i]) + uint32(l.slots[i].at)
	}
	return sum
}

// search returns the number of keys less than key, and whether the next is key
// itself. The key must start with the parent's prefix.
func (l *leaf[V]) search(key string) (place int, found bool) {
	head, heads := headOf(key, l.depth), l.heads[:l.len()]
	lo, _ := slices.BinarySearch(heads, head)
	hi := lo
	for hi < len(heads) && heads[hi] == head {
		hi++
	}
	for lo < hi {
		switch mid := (lo + hi) / 2; strings.Compare(l.key(mid)[l.depth:], key[l.depth:]) {
		case 0:
			return mid, true
		case -1:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return lo, false
}

// boundary returns the place just before key, or just past it.
func (l *leaf[V]) boundary(key string, past bool) int {
	l.prefetch()
	i, found := l.search(key)
	if found && past {
		i++
	}
	return i
}

// prefixEnd returns the first place from lo whose key does not start with p, or hi
// if there is none before that. None of those keys may be less than p.
func (l *leaf[V]) prefixEnd(lo, hi int, p string) int {
	if lo == hi || p == "" || strings.HasPrefix(l.key(hi-1), p) {
		return hi
	}
	for strings.HasPrefix(l.key(lo), p) { // unlike a bisection's, these misses overlap
		lo++
	}
	return lo
}

// longestPrefix returns the place of the longest key that s starts with, or -1.
// The prefixes of s sort before it, the longest nearest, and none is longer
// than what s shares with a key that lies between them.
func (l *leaf[V]) longestPrefix(s string) int {
	depth := l.depth
	for i := l.boundary(s, true) - 1; i >= 0; i-- {
		if key := l.key(i); len(key) <= len(s) {
			s = s[:depth+commonPrefixLen(key[depth:], s[depth:])]
			if len(s) == len(key) {
				return i
			}
		}
	}
	return -1
}
