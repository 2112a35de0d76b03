//go:build !(amd64 || arm64) || purego

package line

// Prefetch does nothing, because it needs assembly.
func Prefetch([]Probe) {}
