//go:build !purego && !race

package bloom

import "testing"

func TestOnOlderProcessors(t *testing.T) {
	defer func(avx2, avx512 bool) { useAVX2, useAVX512 = avx2, avx512 }(useAVX2, useAVX512)
	useAVX512 = false
	t.Run("without AVX-512", TestLineFunctionsMatchTheirPlainTwins)
	useAVX2 = false
	t.Run("without AVX2", TestLineFunctionsMatchTheirPlainTwins)
}
