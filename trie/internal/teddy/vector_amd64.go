//go:build !purego

package teddy

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

const vectorBytes = 32

// Vectorized reports whether a Filter takes many bytes in a step on this processor.
func Vectorized() bool { return hasAVX2 }

func (f *Filter) lastWindow(text []byte, n int) int {
	if !hasAVX2 || n < vectorBytes {
		return f.lastWindowPlain(text, n)
	}
	return lastWindowAVX2(f, &text[0], n)
}

// lastWindowAVX2 is lastWindowPlain for at least vectorBytes windows. It reads
// nothing outside them.
//
//go:noescape
func lastWindowAVX2(f *Filter, text *byte, n int) int
