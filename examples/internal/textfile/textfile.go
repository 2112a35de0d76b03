// Package textfile turns the files that people give the examples into text.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8. A byte-order mark is dropped, and selects
// UTF-16 if it says so. Without one the bytes pass unchanged.
// Nothing comes out until three bytes, or the end, have come in.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
