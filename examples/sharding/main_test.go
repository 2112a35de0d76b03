package main

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheRingMovesOneKeyInN(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run([]string{"-nodes", "9", "-keys", "50000"}, nil, &out, io.Discard))
	require.Contains(t, out.String(), "add node-10")
	require.Contains(t, out.String(), "remove node-1 ")

	table, _, _ := strings.Cut(out.String(), "\n\n")

	// Each change gives the ring's figure, its forecast, and that of mod N.
	want := []float64{0, 0, 10, 10, 90, 10, 10, 90}
	var got []float64
	for _, match := range regexp.MustCompile(`([\d.]+)%`).FindAllStringSubmatch(table, -1) {
		percent, err := strconv.ParseFloat(match[1], 64)
		require.NoError(t, err)
		got = append(got, percent)
	}
	require.Len(t, got, len(want))
	require.InDeltaSlice(t, want, got, 1.5)
}

func TestANodeWithNoKeysIsTheIdlest(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run([]string{"-nodes", "4", "-keys", "1"}, nil, &out, io.Discard))
	require.Regexp(t, `start +ring +4\.00 +0\.00`, out.String())
}

func TestADeadNodesCopiesAreMadeAgain(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run([]string{"-nodes", "9", "-keys", "1"}, nil, &out, io.Discard))
	require.Regexp(t, `node-1 dies.*\n.*is on \[node-1 (node-\d+) `, out.String())
	m := regexp.MustCompile(`is on \[node-1 (\S+) .*read it from (\S+)`).FindStringSubmatch(out.String())
	require.Equal(t, m[1], m[2])
	require.Regexp(t, `copy (2[89]|3[01])\.\d% of all keys`, out.String()) // it held three in ten
	require.NotContains(t, out.String(), "from node-1 ")

	out.Reset()
	require.NoError(t, run([]string{"-nodes", "1", "-keys", "1", "-replicas", "1"}, nil, &out, io.Discard))
	require.Contains(t, out.String(), "from a backup to node-2")
	require.Contains(t, out.String(), "read it from a backup, and let node-2 stand in") // node-2 has no copy
}

func TestFlags(t *testing.T) {
	var help strings.Builder
	require.NoError(t, run([]string{"-h"}, nil, io.Discard, &help))
	require.Contains(t, help.String(), "-nodes")

	for args, want := range map[string]string{
		"-nodes 0":    "-nodes 0",
		"-replicas 0": "-replicas 0",
		"-keys -5":    "-keys -5",
		"-points -1":  "Points -1",
		"-nodes ten":  `"ten"`,
		"fleet.csv":   `"fleet.csv"`,
	} {
		require.ErrorContains(t, run(strings.Fields(args), nil, io.Discard, io.Discard), want)
	}
}
