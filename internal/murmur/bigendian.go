//go:build mips || mips64 || ppc64 || s390x

package murmur

// The hash library reads words in the machine's byte order. Here it would
// misread saved filters and place keys on other nodes, so the build stops.
const _ = murmur3NeedsALittleEndianMachine
