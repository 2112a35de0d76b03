//go:build !amd64 || purego

package teddy

// Vectorized reports whether a Filter takes many bytes in a step on this processor.
func Vectorized() bool { return false }

func (f *Filter) lastWindow(text []byte, n int) int { return f.lastWindowPlain(text, n) }
