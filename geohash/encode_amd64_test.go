//go:build !purego

package geohash

import "testing"

func TestEncodeOnAnOlderProcessor(t *testing.T) {
	defer func(chars int) { fastChars = chars }(fastChars)
	fastChars = 0
	t.Run("edges", TestEncodeAtEdges)
	t.Run("batch", TestAppendEncodedMatchesBisection)
	t.Run("bad input", TestEncodeRefusesBadInput)
}
