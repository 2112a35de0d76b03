package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseAddress(t *testing.T) {
	for text, want := range map[string][2]string{
		"redis://a.example:1":                        {"redis://a.example:1", "a-example-1"},
		"redis://:secret@[::1]:1/2/":                 {"redis://[::1]:1/2", "-1-1-2"},
		"postgres://me:s@cret@a.example/db?x=y#east": {"postgres://a.example/db", "east"},
		"mongodb://a:1,b:2,c/?replicaSet=rs":         {"mongodb://a:1,b:2,c", "a-1-b-2-c"},
		"zk://" + strings.Repeat("a", 70):            {"zk://" + strings.Repeat("a", 70), strings.Repeat("a", 64)},
	} {
		a, err := parseAddress(text)
		require.NoError(t, err)
		require.Equal(t, want, [2]string{a.String(), a.shard})
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add("postgres://me:secret@a.example/db?x=y")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := parseAddress(text); err == nil && !strings.Contains(text, "#") {
			require.Equal(t, text, a.url)
			require.NotContains(t, a.place(), "@")
			require.Regexp(t, `^[\w-]{1,64}$`, a.shard)
		}
	})
}
