package geohash

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	require.Equal(t, "u4pruyd", mustParse(t, "U4PRUYD").String())
	for s, want := range map[string]string{
		"a":                        `character "a"`,
		"u4L":                      `character "L" in "u4L"`,
		"u4 ":                      `character " "`,
		"u4é":                      `character "é"`,
		"u\xff":                    `character "\xff"`,
		"":                         "length 0",
		"u4pruydqqvj8u":            "length 13",
		strings.Repeat("u", 1<<20): "length 1048576",
	} {
		_, err := Parse(s)
		require.ErrorContains(t, err, want)
		require.Less(t, len(err.Error()), 200)
	}
}

func TestAppendTextWritesOnlyItsCharacters(t *testing.T) {
	const text = "u4pruydqqvj8"
	for chars := range MaxChars + 1 {
		h := mustParse(t, text).Truncate(chars)
		buffer := []byte(strings.Repeat("-", 20))
		got, err := h.AppendText(buffer[:2])
		require.NoError(t, err)
		require.Equal(t, "--"+text[:chars], string(got))
		require.Equal(t, strings.Repeat("-", 18-chars), string(buffer[len(got):]))
	}
}

func TestJSON(t *testing.T) {
	want := map[Hash][]Hash{mustParse(t, "u4"): {{}, mustParse(t, "u4pruydqqvj8")}}
	data, err := json.Marshal(want)
	require.NoError(t, err)
	require.JSONEq(t, `{"u4": ["", "u4pruydqqvj8"]}`, string(data))
	var got map[Hash][]Hash
	require.NoError(t, json.Unmarshal(data, &got))
	require.Equal(t, want, got)

	h := mustParse(t, "u4")
	require.ErrorContains(t, json.Unmarshal([]byte(`"oops"`), &h), `character "o"`)
	require.Equal(t, "u4", h.String())
}

func FuzzParse(f *testing.F) {
	for _, s := range []string{"", "U4PRUYD", "a", "zzzzzzzzzzzz", "0000000000000", "\u212a"} {
		f.Add(s)
	}
	legal := regexp.MustCompile(`^[0-9b-hjkmnp-zB-HJKMNP-Z]{1,12}$`)
	f.Fuzz(func(t *testing.T, s string) {
		h, err := Parse(s)
		require.Equal(t, legal.MatchString(s), err == nil)
		var other Hash
		require.Equal(t, err == nil || s == "", other.UnmarshalText([]byte(s)) == nil)
		require.Equal(t, h, other)
		if err == nil {
			require.Equal(t, strings.ToLower(s), h.String())
			require.Equal(t, h, mustEncode(t, h.Center(), len(s)))
		}
	})
}
