//go:build (amd64 || arm64) && !purego

package line

// Prefetch starts to fetch the probes' lines, and does not wait for them.
//
//go:noescape
func Prefetch(probes []Probe)
