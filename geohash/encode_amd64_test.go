//go:build !purego

package geohash

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoVectorInstructionComesBeforeTheProcessorCheck(t *testing.T) {
	source, err := os.ReadFile("encode_amd64.s")
	require.NoError(t, err)
	gate := regexp.MustCompile(`·fastChars\(SB\)\n\tJAE? `)
	routines := strings.Split(string(source), "\nTEXT ")[1:]
	require.NotEmpty(t, routines)
	for _, routine := range routines {
		at := gate.FindStringIndex(routine)
		require.NotNil(t, at, routine)
		for _, line := range strings.Split(routine[:at[0]], "\n\t")[1:] {
			require.Contains(t, []string{"PCALIGN", "MOVQ", "LEAQ", "XORL", "CMPQ"}, strings.Fields(line)[0])
		}
	}
}

func TestEncodeOnAnOlderProcessor(t *testing.T) {
	defer func(chars int) { fastChars = chars }(fastChars)
	fastChars = 0
	t.Run("edges", TestEncodeAtEdges)
	t.Run("batch", TestAppendEncodedMatchesBisection)
	t.Run("bad input", TestEncodeRefusesBadInput)
}
