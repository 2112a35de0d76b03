package bloom

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeyFunctionsMatchTheirPlainTwins(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, p := range []float64{0.1, 1e-6} {
		f, plain := mustNew(t, 500, p), mustNew(t, 500, p) // overfull, so that both answers occur
		for i := range 3000 {
			key := make([]byte, i%150)
			_, _ = random.Read(key)
			if containsKey(f, key) != containsKeyPlain(plain, key) || addKey(f, key) != addKeyPlain(plain, key) || !containsKey(f, key) {
				t.Fatalf("the twins differ on %x", key)
			}
			if i == 300 { // while a wrong bit still shows
				require.True(t, plain.bits.Equal(&f.bits))
			}
		}
	}
}

func TestSuspectsMatchesItsPlainTwin(t *testing.T) {
	for _, p := range []float64{0.5, 1e-9} {
		g := mustGrow(t, 1, p)
		each(0, 3000, g.Add)
		each(0, 6000, func(key []byte) bool {
			h, ls := hashOf(key), g.load().layers
			if got, want := suspects(ls, h.h1, h.h2), suspectsPlain(ls, h.h1, h.h2); got != want {
				t.Fatalf("the suspects for %x are %b, want %b", key, got, want)
			}
			return true
		})
	}
}
