//go:build !(amd64 || arm64) || purego

package bloom

func prefetch([]probe) {}
