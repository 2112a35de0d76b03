//go:build !purego

package httplimit

import "unsafe"

// freeze returns b as a string, without a copy. Nothing may write to b afterwards.
func freeze(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
