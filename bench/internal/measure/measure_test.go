package measure

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func answering(name string, digest uint64) Entrant {
	return Entrant{Name: name, Run: func() uint64 { return digest }}
}

func TestAWrongAnswerStopsTheGroup(t *testing.T) {
	cleaned := false
	_, err := runGroup(Group{Run: func(s *Session) {
		s.Cleanup(func() { cleaned = true })
		s.Race(Race{Name: "Get", Ops: 1, Ours: answering("", 1), Others: []Entrant{answering("peer", 2)}})
		t.Error("the group went on")
	}})
	require.EqualError(t, err, "Get: peer answers 2, and sysalgo answers 1")
	require.True(t, cleaned)
}

func TestADifferenceNeedsANote(t *testing.T) {
	peer := answering("peer", 2)
	peer.Differs = true
	r := Race{Ops: 1, Ours: answering("", 1), Others: []Entrant{peer}}
	require.ErrorContains(t, r.check(), "no note")
	r.Note = "The peer is planar."
	require.NoError(t, r.check())
}

func TestChoose(t *testing.T) {
	suites := []Suite{{"a", []Group{{Name: "x"}, {Name: "y", Long: true}}}, {"b", []Group{{Name: "x"}}}}
	all, err := choose(suites, nil, false)
	require.NoError(t, err)
	require.Equal(t, []Suite{{"a", []Group{{Name: "x"}}}, suites[1]}, all)
	long, err := choose(suites, []string{"a", "a/y"}, false)
	require.NoError(t, err)
	require.Equal(t, suites[:1], long)
	_, err = choose(suites, []string{"c"}, false)
	require.ErrorContains(t, err, `"c"`)
}

func TestPublishKeepsGroupsThatWereNotRun(t *testing.T) {
	root := t.TempDir()
	page := filepath.Join(root, "docs", "performance.md")
	require.NoError(t, os.Mkdir(filepath.Dir(page), 0o755))
	require.NoError(t, os.WriteFile(page, []byte("Intro\n<!-- The rest of this page is written by bench/compare. -->\nstale"), 0o644))
	suites := []Suite{{"a", []Group{{Name: "x"}, {Name: "y"}}}}
	race := raceResult{Name: "Get", Headline: true, Times: []timing{
		{Nanos: 10},
		{Name: "slow", Nanos: 2500, Target: 2},
		{Name: "a<b", Nanos: 15, Target: 2},
		{Name: "one hash", Role: Floor, Nanos: 4},
	}}
	require.NoError(t, publish(root, suites, map[string][]groupResult{"a": {{Name: "x", Races: []raceResult{race}}}}))
	figure := Figure{Name: "Memory", Unit: "bytes", Ours: 41, AtMost: 40}
	require.NoError(t, publish(root, suites, map[string][]groupResult{"a": {{Name: "y", Figures: []Figure{figure}}}}))

	text, err := os.ReadFile(page)
	require.NoError(t, err)
	require.NotContains(t, string(text), "stale")
	for _, want := range []string{
		"Intro\n",
		"| Get | 10 ns | a<b | 1.5× | 2×: **missed** |",
		"| Memory | 41 bytes |  | at most 40: **missed** |",
	} {
		require.Contains(t, string(text), want)
	}
	stored, err := load(filepath.Join(root, "bench", "results"), suites[0], nil)
	require.NoError(t, err)
	for _, want := range []string{
		"| Get | 10 ns | slow | 2.5 µs | 250× | 2×: met |",
		"|  |  | a<b | 15 ns | 1.5× | 2×: **missed** |",
		"| Get | 10 ns | one hash | 4 ns | 2.5× |  |",
	} {
		require.Contains(t, stored.markdown(), want)
	}
	svg, err := os.ReadFile(filepath.Join(root, "docs", "ratios.svg"))
	require.NoError(t, err)
	require.Contains(t, string(svg), "a&lt;b")
}

func TestTheFastestPeerIsNamedAndLossesShow(t *testing.T) {
	race := func(name string, fastest float64) raceResult {
		return raceResult{Name: name, Lost: name + " checks its input.", Times: []timing{
			{Nanos: 10},
			{Name: "slow", Nanos: 100, Target: 2},
			{Name: "fast", Lesser: "checks nothing", Nanos: fastest},
			{Name: "one hash", Role: Floor, Nanos: 1},
		}}
	}
	s := suiteResult{"a", []groupResult{{Races: []raceResult{race("Main", 20), race("Won", 30), race("Lost", 5)}}}}
	s.Groups[0].Races[0].Headline = true
	require.Equal(t, []headline{{"a", "Main", "fast (checks nothing)", 2}}, headlines([]suiteResult{s}))
	require.Equal(t, `
## a

| Work | sysalgo | Against | Ratio | Target |
|---|---|---|---|---|
| Main | 10 ns | slow | 10× | 2×: met |
|  |  | fast (checks nothing) | 2× |  |
| Lost | 10 ns | fast (checks nothing) | **0.5×** |  |

- Lost checks its input.
`, s.brief())
}
