package report

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

func timing(name string, others ...measure.Time) measure.Timing {
	return measure.Timing{Name: name, Entrants: append([]measure.Time{{Name: measure.Ours, Nanos: 2500, Ratio: 1}}, others...)}
}

var result = measure.Result{
	Name: "trie",
	Timings: []measure.Timing{
		timing("Get/a<b", measure.Time{Name: "slow", Ratio: 99}, measure.Time{Name: "fast", Ratio: 32}),
		timing("Get/urls", measure.Time{Name: "fast", Ratio: 2}, measure.Time{Name: "map", Ratio: 0.1, ForScale: true}),
		timing("Set", measure.Time{Name: "fast", Ratio: 0.5}),
		timing("Complete", measure.Time{Name: "a scan", Ratio: 400, ForScale: true}),
		{Name: "Get", Growth: true, Entrants: []measure.Time{{Name: "1M", Nanos: 40, Ratio: 1}, {Name: "100k", Nanos: 10, Ratio: 0.25}}},
	},
	Figures: []measure.Figure{{Name: "Space/engine=Redis", Unit: "bytes", Ours: 1000}},
}

const tables = `
| Job | sysalgo | Fastest peer | Ratio | For scale |
| --- | --- | --- | --- | --- |
| Get/a<b | 2.5 µs | fast | 32× |  |
| Get/urls | 2.5 µs | fast | 2× | map 0.1× |
| Set | 2.5 µs | fast | **0.5×** |  |
| Complete | 2.5 µs |  |  | a scan 400× |

| Growth | Small | Ten times the size | Time grows |
| --- | --- | --- | --- |
| Get | 100k: 10 ns | 1M: 40 ns | 4× |

| Measurement | sysalgo |
| --- | --- |
| Space/engine=Redis | 1000 bytes |
`

func TestEachJobWithAPeerWeighsTheSame(t *testing.T) {
	b, ok := newBar(result)
	require.True(t, ok)
	require.InDelta(t, 2, b.mean, 1e-9) // Get has 8, and Set 0.5
	require.Equal(t, bar{"trie", 2, 3, b.mean, row{"Set", 0.5}, row{"Get/a<b", 32}}, b)

	_, ok = newBar(measure.Result{NoBar: true, Timings: result.Timings})
	require.False(t, ok)
}

func TestPublishLeavesTheProse(t *testing.T) {
	docs := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(docs, name), []byte(text), 0o644))
	}
	read := func(name string) string { return string(measure.Must(os.ReadFile(filepath.Join(docs, name)))) }
	page := func(machine, trie string) string {
		return "Method\n<!-- written by bench/compare: machine -->\n" + machine + "<!-- end -->\nBetween\n" +
			"<!-- written by bench/compare: trie -->\n" + trie + "<!-- end -->\nReasons\n"
	}
	write("performance.md", page("old", "stale"))
	write("scaling.md", "| bbolt | 1 GB | 2 GB | a file |\n")
	require.ErrorContains(t, Publish(docs, "A machine.", []measure.Result{result}), "nothing in scaling.md")
	require.Equal(t, page("old", "stale"), read("performance.md"))

	write("scaling.md", "| Redis | 1 GB | 2 GB | memory |\n")
	require.NoError(t, Publish(docs, "A machine.", []measure.Result{result}))
	require.Equal(t, page("\nA machine.\n\n", tables+"\n"), read("performance.md"))
	require.Equal(t, "| Redis | 1800 GB | 2160 GB | memory |\n", read("scaling.md"))
	require.Contains(t, read("ratios.svg"), "best 32×: Get/a&lt;b")
}
