//go:build !purego

package trie

import "unsafe"

// viewString returns b as a string, which is good only until b changes.
func viewString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
