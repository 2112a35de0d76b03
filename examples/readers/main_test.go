package main

import (
	"flag"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// readersColumn runs the program and returns each row's count of readers.
func readersColumn(t *testing.T, args string) (column []string) {
	var stdout, stderr strings.Builder
	require.NoError(t, run(strings.Fields(args), nil, &stdout, &stderr))
	require.Contains(t, stderr.String(), "counting popular posts")
	for line := range strings.Lines(stdout.String()) {
		column = append(column, regexp.MustCompile(`   +`).Split(line, -1)[2])
	}
	return column[1:]
}

func TestRepeatVisitsCountOnce(t *testing.T) {
	// With so many visits, all ten users read every post.
	require.Equal(t, []string{"10", "10", "10", "30", "30", "30"}, readersColumn(t, "-users 10 -popular 5000 -posts 3 -small 1000"))
}

func TestAllThreeAgree(t *testing.T) {
	c := readersColumn(t, "-users 200000 -popular 50000 -posts 4 -small 500")
	require.Equal(t, []string{c[0], c[0], c[0], c[3], c[3], c[3]}, c)
}

func TestHugeIDsSkipTheFlatBitset(t *testing.T) {
	require.Equal(t, []string{"100", "-", "100", "20", "-", "20"}, readersColumn(t, "-users 18446744073709551615 -popular 100 -posts 2 -small 10"))
}

func TestBadArguments(t *testing.T) {
	for _, args := range []string{"-users 0", "-popular -1", "-posts 0", "-small 2000000000", "visits.csv"} {
		require.ErrorContains(t, run(strings.Fields(args), nil, io.Discard, io.Discard), args)
	}
}

func TestHelp(t *testing.T) {
	var stderr strings.Builder
	require.ErrorIs(t, run([]string{"-h"}, nil, io.Discard, &stderr), flag.ErrHelp)
	require.Contains(t, stderr.String(), "-popular")
}
