package keytable

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The sums are those of hash(bytes) in CPython, whose algorithm is SipHash-1-3.
// The seed is the one that it derives from PYTHONHASHSEED=1.
func TestHashMatchesPython(t *testing.T) {
	const text = "abcdefghijklmnopqrstuvwxyz0123456789"
	k := seed{0xaed66ce184be2329, 0xebe9bbf1f1499052}
	for n, want := range map[int]uint64{
		1: 0xd6300bc9f7cc0e73, 2: 0xb8561ee67cd5b166, 3: 0xbf3a636edf177675, 4: 0xf840209c1638e72d,
		5: 0xe4ae1b1275391974, 7: 0x2cc75771f0205010, 8: 0xfd3011ff3947e7f4, 9: 0x6d3c39f07e99250c,
		15: 0x2d206ad17faa7e20, 16: 0x7c36c062bdd04f5b, 17: 0x654fe4149055335a, 36: 0xf7ff2c1ea3fae7f6,
	} {
		require.Equal(t, want, k.hash(text[:n]), "%d bytes", n)
	}
	require.NotEqual(t, newSeed(), newSeed())
}
