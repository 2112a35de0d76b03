//go:build !linux || purego

package bloom

func useHugePages[E element]([]E) {}
