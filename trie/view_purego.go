//go:build purego

package trie

// viewString returns b as a string.
func viewString(b []byte) string { return string(b) }
