package main

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func output(t *testing.T, args ...string) string {
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) { require.NoError(t, run(args, nil, &out, io.Discard)) })
	return out.String()
}

func TestTimelines(t *testing.T) {
	require.Equal(t, `Each * is a request going through. A column is 25ms.

Token bucket: 12 through in 700ms, 0 refused
*
*
*
*
*   *   *   *   *   *   *   *
-----------------------------> time

Leaky bucket: 10 through in 900ms, 2 refused
*   *   *   *   *   *   *   *   *   *
-------------------------------------> time
`, output(t))
}

func TestLargeBurstFitsTheScreen(t *testing.T) {
	out := output(t, "-n", "3000", "-rate", "100", "-burst", "1000", "-capacity", "0")
	require.Contains(t, out, "3000 through in 20s, 0 refused\n^^^")
	require.Contains(t, out, "1 through in 0s, 2999 refused")
	require.Less(t, len(out), 24*80)
}

func TestBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"-n 0":         "-n 0 is outside",
		"-rate 0":      "-rate 0 is outside",
		"-burst -1":    "Burst -1",
		"-capacity -1": "Capacity -1",
		"file":         `"file"`,
	} {
		require.ErrorContains(t, run(strings.Fields(args), nil, io.Discard, io.Discard), want)
	}
	var usage strings.Builder
	require.NoError(t, run([]string{"-h"}, nil, io.Discard, &usage))
	require.Contains(t, usage.String(), "-capacity")
}
