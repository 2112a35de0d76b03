//go:build !linux || purego

package bloom

func useHugePages([]uint64) {}
