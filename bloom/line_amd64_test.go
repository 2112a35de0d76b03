//go:build !purego && !race

package bloom

import "testing"

func TestOnOlderProcessors(t *testing.T) {
	defer func(avx2, avx512, bmi2 bool) { useAVX2, useAVX512, useBMI2 = avx2, avx512, bmi2 }(useAVX2, useAVX512, useBMI2)
	useAVX512 = false
	t.Run("without AVX-512", TestLineFunctionsMatchTheirPlainTwins)
	useAVX2, useBMI2 = false, false
	t.Run("without BMI2", TestKeyFunctionsMatchTheirPlainTwins)
	t.Run("without AVX2", TestLineFunctionsMatchTheirPlainTwins)
}
