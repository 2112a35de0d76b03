//go:build !purego && !race

package line

import "testing"

func TestWithoutAVX2(t *testing.T) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	useAVX2 = false
	t.Run("lines", TestLinesMatchTheirPlainTwins)
	t.Run("columns", TestCandidates)
}
