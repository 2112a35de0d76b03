//go:build !purego

package murmur

import "unsafe"

// Bytes returns key as a slice that must only be read. It makes no copy.
func Bytes(key string) []byte { return unsafe.Slice(unsafe.StringData(key), len(key)) }
