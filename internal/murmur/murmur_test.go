package murmur

import (
	"testing"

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
