//go:build !purego && !go1.27

package geohash

import "golang.org/x/sys/cpu"

// Go passes arguments to assembly on the stack, which costs a quarter of Encode's
// time. Through a func value it passes them in registers, so the assembly defines
// two such values, which otherwise do what encodeOnStack does.
//
// The registers are those of cmd/compile/abi-internal.md, which a release of Go may
// change. So this file is built only by releases that it has been checked against.
// For a new one, compare that document's amd64 section with IN_REGISTERS, then move
// the build tag here, in the test and in encode_stack_amd64.go.
var encodeBySquare, encodeByDeposit func(LatLon, int) (Hash, error)

// plainFunc is how those reach encodePlain, with the registers as they were.
var plainFunc = encodePlain //nolint:unused // the linter does not read assembly

// AMD processors before Zen 3 have PDEP but run it very slowly. They also lack ERMS.
var encode = func() func(LatLon, int) (Hash, error) {
	if cpu.X86.HasBMI2 && cpu.X86.HasERMS {
		return encodeByDeposit
	}
	return encodeBySquare
}()
