//go:build purego

package httplimit

// freeze returns b as a string.
func freeze(b []byte) string { return string(b) }
