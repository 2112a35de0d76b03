package site

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOptions(t *testing.T) {
	parse := func(args string) error {
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		return new(Options).Parse(flags, strings.Fields(args))
	}
	t.Setenv(tokenVariable, "")
	for args, want := range map[string]string{
		"-addr 8080":       "missing port",
		"-token short":     "at least 16",
		"-rate -1":         "-rate -1",
		"-proxy x":         "-proxy",
		"-rate 1 links.db": "argument 3",
	} {
		require.ErrorContains(t, parse(args), want, args)
	}
	require.NotContains(t, parse("postgres://me:secret@localhost").Error(), "secret")
	require.NoError(t, parse("-addr :8080 -proxy 127.0.0.1/32"))
}

func TestServersThatStartTogetherKeepOneToken(t *testing.T) {
	path, tokens := filepath.Join(t.TempDir(), "token"), make([]string, 8)
	var wg sync.WaitGroup
	for i := range tokens {
		wg.Go(func() {
			var err error
			tokens[i], err = keptToken(path)
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	require.Len(t, slices.Compact(tokens), 1)
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	if info, err := files[0].Info(); assert.NoError(t, err) && runtime.GOOS != "windows" {
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}

	require.NoError(t, os.WriteFile(path, []byte("\r\n"), 0o600))
	_, err = keptToken(path)
	require.ErrorContains(t, err, "delete the file")
}
