package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

func dedup(input string, args ...string) (stdout, stderr string, err error) {
	var out, log strings.Builder
	err = run(args, strings.NewReader(input), &out, &log)
	return out.String(), log.String(), err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, input := range []string{
		"b\nЖ\nb\na\nЖ\n",
		"\ufeffb\r\nЖ\r\nb\na\r\nЖ",
		"b\rЖ\rb\r\ra\r",
		"\nb\n \nЖ\n\r\n\na",
		"\xff\xfeb\x00\n\x00\x16\x04\n\x00b\x00\n\x00a\x00", // UTF-16
	} {
		out, log, err := dedup(input, "-n", "100")
		require.NoError(t, err)
		require.Equal(t, "b\nЖ\na\n", out, "%q", input)
		require.Empty(t, log)
	}
	distinct := "\xe9\n\xe8\na\na \nA\n" + strings.Repeat("long", 100_000) + "\n"
	out, _, err := dedup(distinct+distinct, "-n", "100")
	require.NoError(t, err)
	require.Equal(t, distinct, out)
}

func TestLinesDoNotDependOnHowTheyArrive(t *testing.T) {
	const input = "a\r\n\rbb\n\r\nccc\r\rd\r"
	for _, r := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
		lines := bufio.NewScanner(r)
		lines.Split(splitLines())
		var got []string
		for lines.Scan() {
			got = append(got, lines.Text())
		}
		require.NoError(t, lines.Err())
		require.Equal(t, []string{"a", "", "bb", "", "ccc", "", "d"}, got)
	}
}

func TestNoByteIsSearchedTwice(t *testing.T) {
	split := splitLines()
	advance, _, err := split([]byte("abc"), false)
	require.NoError(t, err)
	require.Zero(t, advance)
	// Only a second search of the first three bytes would see this change.
	_, line, err := split([]byte("a\ncd\n"), false)
	require.NoError(t, err)
	require.Equal(t, "a\ncd", string(line))
}

func TestRealWordsMatchAMap(t *testing.T) {
	words := strings.Fields(strings.TrimPrefix(string(dataset.Read(t, "words/sherlock.txt")), "\ufeff"))
	var want strings.Builder
	seen := map[string]bool{}
	for _, word := range words {
		if !seen[word] {
			seen[word] = true
			want.WriteString(word + "\n")
		}
	}
	out, _, err := dedup(strings.Join(words, "\n"), "-n", fmt.Sprint(len(seen)))
	require.NoError(t, err)
	require.Equal(t, want.String(), out)
}

func TestFileRemembersEarlierRuns(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "seen")
	out, _, err := dedup("a\nb\n", "-n", "3", "-file", path)
	require.NoError(t, err)
	require.Equal(t, "a\nb\n", out)

	// A run that fails remembers nothing.
	_, _, err = dedup("c\n", "-n", "4", "-file", path)
	require.ErrorContains(t, err, "was made with -n 3 -p 1e-09")
	_, _, err = dedup("c\n"+strings.Repeat("x", maxLineBytes), "-file", path)
	require.ErrorContains(t, err, "line 2 is over the limit")
	r, closed := io.Pipe()
	require.NoError(t, r.Close())
	require.ErrorIs(t, run([]string{"-file", path}, strings.NewReader("c\n"), closed, io.Discard), io.ErrClosedPipe)

	out, log, err := dedup("b\nc\na\nd\n", "-file", path)
	require.NoError(t, err)
	require.Equal(t, "c\nd\n", out)
	require.Empty(t, log)
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 1)
}

func numbered(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func TestALowGuessLosesNothing(t *testing.T) {
	lines := numbered(5000)
	out, log, err := dedup(lines+lines, "-n", "10")
	require.NoError(t, err)
	require.True(t, lines == out)
	require.Empty(t, log)
}

func TestAFileOfFixedSizeStillWorks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "seen")
	fixed, err := bloom.New(3, 1e-9)
	require.NoError(t, err)
	fixed.AddString("a")
	fixed.AddString("b")
	require.NoError(t, save(path, fixed))
	out, log, err := dedup("b\nc\na\nd\n", "-n", "3", "-file", path)
	require.NoError(t, err)
	require.Equal(t, "c\nd\n", out)
	require.Empty(t, log)
	_, log, err = dedup(numbered(100), "-file", path)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(log, "the filter is full"))
}

func TestWindow(t *testing.T) {
	dir := t.TempDir()
	for window, want := range map[string]string{"1h": "b\n", "1ms": "a\nb\n"} {
		path := filepath.Join(dir, window)
		_, _, err := dedup("a\n", "-n", "10", "-window", window, "-file", path)
		require.NoError(t, err)
		time.Sleep(2 * time.Millisecond)
		out, _, err := dedup("a\nb\n", "-file", path)
		require.NoError(t, err)
		require.Equal(t, want, out)
		_, _, err = dedup("", "-window", "2h", "-file", path)
		require.ErrorContains(t, err, "leave out -window")
	}
	out, log, err := dedup(numbered(1000), "-n", "100", "-window", "1h")
	require.NoError(t, err)
	require.True(t, out == numbered(1000), "a rush loses nothing")
	require.Empty(t, log)
	_, log, err = dedup(numbered(20_000), "-n", "100", "-window", "1h")
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(log, "the filter is full"))
}

func TestAnInterruptedRunRemembersWhatItPrinted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot interrupt itself")
	}
	path := filepath.Join(t.TempDir(), "seen")
	stdin, feed := io.Pipe()
	defer feed.Close()
	output, stdout := io.Pipe()
	done := make(chan error)
	go func() { done <- run([]string{"-n", "10", "-file", path}, stdin, stdout, io.Discard) }()
	_, err := io.WriteString(feed, "first\nhalf")
	require.NoError(t, err)
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	self, err := os.FindProcess(os.Getpid())
	require.NoError(t, err)
	require.NoError(t, self.Signal(os.Interrupt))
	require.ErrorIs(t, <-done, errInterrupted)

	out, _, err := dedup("first\nhalf\n", "-file", path)
	require.NoError(t, err)
	require.Equal(t, "half\n", out)
}

func TestBadFileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(path, []byte("not a filter"), 0o600))
	_, _, err := dedup("a\n", "-file", path)
	require.ErrorIs(t, err, bloom.ErrCorrupt)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "not a filter", string(data))
}

func TestBadArguments(t *testing.T) {
	for want, args := range map[string][]string{
		"error rate 2": {"-p", "2"},
		`"many"`:       {"-n", "many"},
		"< input.txt":  {"input.txt"},
		"cannot save":  {"-file", filepath.Join(t.TempDir(), "missing", "seen")},
	} {
		out, _, err := dedup("a\n", args...)
		require.ErrorContains(t, err, want)
		require.Empty(t, out)
	}
	_, log, err := dedup("", "-h")
	require.NoError(t, err)
	require.Contains(t, log, "-file path")
}

func TestOutputFollowsInput(t *testing.T) {
	stdin, feed := io.Pipe()
	output, stdout := io.Pipe()
	done := make(chan error)
	go func() { done <- run([]string{"-n", "10"}, stdin, stdout, io.Discard) }()
	_, err := io.WriteString(feed, "first\n")
	require.NoError(t, err)
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "first\n", line)
	require.NoError(t, feed.Close())
	require.NoError(t, <-done)
}

func TestProgress(t *testing.T) {
	if testing.Short() {
		t.Skip("reads five million lines")
	}
	_, log, err := dedup("a"+strings.Repeat("\n", progressLines), "-n", "10")
	require.NoError(t, err)
	require.Equal(t, "dedup: 5000000 lines read, 1 kept\n", log)
}
