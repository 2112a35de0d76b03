package murmur

import (
	"math/rand/v2"
	"testing"

	"github.com/spaolacci/murmur3"
	"github.com/stretchr/testify/require"
)

func TestPublishedSums(t *testing.T) {
	for key, want := range map[string][2]uint64{
		"":      {0, 0},
		"hello": {0xcbd8a7b341bd9b02, 0x5b1e906a48ae1d19},
		"The quick brown fox jumps over the lazy dog": {0xe34bbc7bbc071b6c, 0x7a433ca9c49a9347},
	} {
		h1, h2 := Sum([]byte(key))
		require.Equal(t, want, [2]uint64{h1, h2}, key)
		h1, h2 = SumString(key)
		require.Equal(t, want, [2]uint64{h1, h2}, key)
	}
}

func matchLibrary(t *testing.T, key []byte) {
	want1, want2 := murmur3.Sum128(key)
	if h1, h2 := Sum(key); h1 != want1 || h2 != want2 {
		t.Fatalf("Sum(%x) = %x %x, want %x %x", key, h1, h2, want1, want2)
	}
}

func TestEveryLengthMatchesLibrary(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	buf := make([]byte, 2*shortKey+16)
	for n := range 2 * shortKey {
		for start := range 16 {
			_, _ = random.Read(buf)
			matchLibrary(t, buf[start:start+n])
		}
	}
}

func FuzzSum(f *testing.F) {
	f.Add([]byte("https://example.com/a"))
	f.Fuzz(matchLibrary)
}
