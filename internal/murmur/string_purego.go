//go:build purego

package murmur

// SumString is Sum for a string.
func SumString(key string) (h1, h2 uint64) {
	return Sum([]byte(key))
}
