// Package textfile turns the files that people give the examples into text.
package textfile

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8. A byte-order mark is dropped, and selects
// UTF-16 if it says so. Without one the bytes pass unchanged.
// Nothing comes out until three bytes, or the end, have come in.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

const maxBytes = 1 << 30

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadAll returns all the text of r, with LF line ends. It refuses more than
// 1 GiB, and what is not text.
func ReadAll(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(NewReader(r), maxBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxBytes {
		return "", fmt.Errorf("the file is larger than %d MiB", maxBytes>>20)
	}
	text, n := lineEnds.Replace(string(data)), 0
	for line := range strings.Lines(text) {
		if n++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("line %d: %.40q is not UTF-8 text: save the file as UTF-8", n, strings.TrimSpace(line))
		}
	}
	return text, nil
}
