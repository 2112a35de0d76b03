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

func TestAtSignInPasswordIsEscaped(t *testing.T) {
	a, err := parseAddress("postgres://me:s@cr@t@a.example/db#east")
	require.NoError(t, err)
	require.Equal(t, "postgres://me:s%40cr%40t@a.example/db", a.url)
}

func TestSeveralHosts(t *testing.T) {
	a, err := parseAddress("redis://me:a:1,b@a:1,b,[::1]/2?x=y&master_name=m#east")
	require.NoError(t, err)
	const user, rest = "redis://me:a:1,b@", "/2?x=y&master_name=m"
	require.Equal(t, user+"a:1"+rest, a.firstHost())
	require.Equal(t, []string{"a:1", "b:7", "[::1]:7"}, a.addrs("7"))
}

func FuzzParseAddress(f *testing.F) {
	f.Add("postgres://me:secret@a.example/db?x=y")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := parseAddress(text); err == nil && !strings.Contains(text, "#") {
			require.Equal(t, strings.ReplaceAll(text, "@", "%40"), strings.ReplaceAll(a.url, "@", "%40"))
			require.LessOrEqual(t, strings.Count(a.url, "@"), 1)
			require.NotContains(t, a.place(), "@")
			require.Regexp(t, `^[\w-]{1,64}$`, a.shard)
			require.LessOrEqual(t, len(a.firstHost()), len(a.url))
		}
	})
}
