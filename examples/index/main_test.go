package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// indexOf builds an index of text, and returns the paths of both.
func indexOf(tb testing.TB, text string) (textPath, indexPath string) {
	textPath = filepath.Join(tb.TempDir(), "text")
	require.NoError(tb, os.WriteFile(textPath, []byte(text), 0o600))
	require.NoError(tb, run([]string{"build", textPath, textPath + ".index"}, io.Discard, io.Discard))
	return textPath, textPath + ".index"
}

func ask(path, query string) (string, error) {
	var out strings.Builder
	err := run([]string{"search", path, query}, &out, io.Discard)
	return out.String(), err
}

func TestAgreesWithAScan(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	word := func() string { return fmt.Sprint("w", r.IntN(1<<r.IntN(8))) }
	lines := make([]string, 1000)
	for i := range lines {
		lines[i] = word() + " " + word() + " " + word()
	}
	_, path := indexOf(t, strings.Join(lines, "\n"))
	for range 100 {
		var clauses []string
		for range 1 + r.IntN(3) {
			var terms []string
			for range 1 + r.IntN(3) {
				terms = append(terms, [...]string{"", "", "NOT "}[r.IntN(3)]+word())
			}
			clauses = append(clauses, strings.Join(terms, " AND "))
		}
		var want strings.Builder
		for i, line := range lines {
			fails := func(term string) bool {
				w, not := strings.CutPrefix(term, "NOT ")
				return strings.Contains(" "+line+" ", " "+w+" ") == not
			}
			if slices.ContainsFunc(clauses, func(c string) bool { return !slices.ContainsFunc(strings.Split(c, " AND "), fails) }) {
				fmt.Fprintf(&want, "%d: %s\n", i+1, line)
			}
		}
		got, err := ask(path, strings.Join(clauses, " OR "))
		require.NoError(t, err)
		require.Equal(t, want.String(), got, clauses)
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	_, path := indexOf(t, "\uFEFFCAFÉ, or tea?\r\n\r\nTea\rthe café's door\n")
	got, err := ask(path, "Cafe or OR door NOT tea")
	require.NoError(t, err)
	require.Equal(t, "1: CAFÉ, or tea?\n4: the café's door\n", got)

	_, path = indexOf(t, "")
	got, err = ask(path, "NOT tea")
	require.NoError(t, err)
	require.Empty(t, got)
}

func TestBadInput(t *testing.T) {
	textPath, path := indexOf(t, "tea\n")
	for cause, queries := range map[string][]string{
		"lacks a word": {"", "tea OR", "AND tea", "tea NOT", "NOT NOT tea"},
		"not one word": {"(tea OR milk)", `"green tea"`, "-tea", "tea*", "tea's", "&"},
	} {
		for _, query := range queries {
			_, err := ask(path, query)
			require.ErrorContains(t, err, cause, query)
		}
	}
	_, err := ask(textPath, "tea")
	require.ErrorContains(t, err, "not an index")
	require.ErrorContains(t, run([]string{"build", path, textPath}, io.Discard, io.Discard), "not replaced")
	require.NoError(t, run([]string{"build", textPath, path}, io.Discard, io.Discard))
	require.ErrorContains(t, run(nil, io.Discard, io.Discard), "usage")
}

func TestDamageGivesAnErrorOrTheRightLines(t *testing.T) {
	_, path := indexOf(t, strings.Repeat("green tea\nblack tea\n\n", 9)+"milk\n")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	const query = "tea NOT green OR milk"
	want, err := ask(path, query)
	require.NoError(t, err)
	for i := range data {
		require.Error(t, search(data[:i], query, io.Discard, io.Discard), i)
		for bit := range 8 {
			var got strings.Builder
			data[i] ^= 1 << bit
			if err := search(data, query, &got, io.Discard); err == nil {
				require.Equal(t, want, got.String(), i)
			} else {
				require.Empty(t, got.String(), i)
			}
			data[i] ^= 1 << bit
		}
	}
}

func FuzzSearch(f *testing.F) {
	_, path := indexOf(f, "green tea\nblack tea\n")
	data, err := os.ReadFile(path)
	require.NoError(f, err)
	f.Add(data, "tea NOT green OR black")
	f.Fuzz(func(t *testing.T, data []byte, query string) {
		var out strings.Builder
		if err := search(data, query, &out, io.Discard); err != nil {
			require.Empty(t, out.String())
		}
	})
}
