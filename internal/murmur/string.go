//go:build !purego

package murmur

import "unsafe"

// SumString is Sum for a string. The hash only reads, so it needs no copy.
func SumString(key string) (h1, h2 uint64) {
	return Sum(unsafe.Slice(unsafe.StringData(key), len(key)))
}
