//go:build purego

package murmur

// Bytes returns key as a slice that must only be read.
func Bytes(key string) []byte { return []byte(key) }
