package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func redact(input string, args ...string) (string, error) {
	var out strings.Builder
	err := run(args, strings.NewReader(input), &out, io.Discard)
	return out.String(), err
}

func list(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "list.txt")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestOptions(t *testing.T) {
	const input = "idiot Idïot idiotic 是idiot吗 \xff\r\n"
	for args, want := range map[string]string{
		"-exact idiot":               "*** Idïot ***ic 是***吗 \xff\r\n",
		"-mask # idiot":              "# # #ic 是#吗 \xff\r\n",
		"-words idiot":               "*** *** idiotic 是***吗 \xff\r\n",
		"-exact -mask # idiot iotic": "# Idïot # 是#吗 \xff\r\n",
	} {
		out, err := redact(input, strings.Fields(args)...)
		require.NoError(t, err)
		require.Equal(t, want, out, args)
	}
}

func TestOtherSpellingsDoNotLeak(t *testing.T) {
	out, err := redact("Zu\u0308rich, user\u00a0alice", "Zürich", "user alice")
	require.NoError(t, err)
	require.Equal(t, "***, ***", out)
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	for _, content := range []string{
		"a b\nЖ\n",
		"\ufeffa b\r\nЖ",
		" a b \r\rЖ\t\r",
		"\xff\xfea\x00 \x00b\x00\n\x00\x16\x04", // UTF-16
	} {
		out, err := redact("a b, a, Ж, c", "-list", list(t, content), "c")
		require.NoError(t, err)
		require.Equal(t, "***, a, ***, ***", out, "%q", content)
	}
}

func TestRefusals(t *testing.T) {
	for want, args := range map[string][]string{
		"nothing to hide":           {"-list", list(t, "\n \n")},
		"line 3: this is not UTF-8": {"-list", list(t, "a\r\n\r\ncaf\xe9\r\n")},
		"missing.txt":               {"-list", filepath.Join(t.TempDir(), "missing.txt")},
		"is empty":                  {""},
	} {
		out, err := redact("text", args...)
		require.ErrorContains(t, err, want)
		require.Empty(t, out)
	}
}

func TestFollowsALog(t *testing.T) {
	stdin, log := io.Pipe()
	output, stdout := io.Pipe()
	done := make(chan error)
	go func() { done <- run([]string{"-words", "hunter2"}, stdin, stdout, io.Discard) }()
	lines := bufio.NewReader(output)
	for range 2 {
		_, err := io.WriteString(log, "password Hunter2\n")
		require.NoError(t, err)
		line, err := lines.ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "password ***\n", line)
	}
	require.NoError(t, log.Close())
	require.NoError(t, <-done)
}
