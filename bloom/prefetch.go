//go:build (amd64 || arm64) && !purego

package bloom

// prefetch starts to fetch the probes' lines, and does not wait for them.
//
//go:noescape
func prefetch(probes []probe)
