package measure

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFailureEndsOnlyItsGroup(t *testing.T) {
	cleaned := false
	result, errs := Run(Suite{Name: "a", Groups: []Group{
		{"wrong", func(s *Session) {
			s.Cleanup(func() { cleaned = true })
			s.Race("Get", answering(Ours, 1), answering("peer", 2))
			t.Error("the group went on")
		}},
		{"panics", func(*Session) { Must(0, io.EOF) }},
		{"skips", func(s *Session) { s.Skipf("no engine") }},
		{"right", func(s *Session) { s.Race("Set", answering(Ours, 1), answering("peer", 1)) }},
	}}, Config{Rounds: 1, Progress: io.Discard})
	require.True(t, cleaned)
	require.Len(t, errs, 3)
	require.EqualError(t, errs[0], "a/wrong: Get: peer answers 2, and sysalgo answers 1")
	require.ErrorContains(t, errs[1], "a/panics: EOF")
	require.ErrorIs(t, errs[2], ErrSkipped)
	require.Len(t, result.Timings, 1)
	require.Equal(t, 1.0, result.Timings[0].Entrants[0].Ratio)
}

func TestPattern(t *testing.T) {
	group := func(name string, rows ...string) Group {
		return Group{name, func(s *Session) {
			for _, row := range rows {
				s.Figure(row, "bytes", 1, nil)
			}
		}}
	}
	suite := Suite{Name: "trie", Groups: []Group{group("words", "Get/n=1", "Set/n=1"), group("urls", "Get/n=2")}}
	for text, want := range map[string][]string{
		"":              {"Get/n=1", "Set/n=1", "Get/n=2"},
		"bloom":         nil,
		"trie/urls":     {"Get/n=2"},
		"trie//Get":     {"Get/n=1", "Get/n=2"},
		"//(G|S)et/n=1": {"Get/n=1", "Set/n=1"},
	} {
		result, _ := Run(suite, Config{Pattern: Must(ParsePattern(text)), Progress: io.Discard})
		var got []string
		for _, f := range result.Figures {
			got = append(got, f.Name)
		}
		require.Equal(t, want, got, text)
	}
	_, err := ParsePattern("trie/(")
	require.Error(t, err)
}
