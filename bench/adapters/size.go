package adaptersbench

import (
	"flag"
	"fmt"
	"os"
	"regexp"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

const (
	sampleLinks = 100_000
	liveLinks   = 1.8e9             // 30 million a month for five years
	keptLinks   = liveLinks * 6 / 5 // and a year's retention

	scalingPage = "../docs/scaling.md" // from the bench folder
)

// space is what a table takes up, in bytes.
type space struct{ total, indexes float64 }

// reportSize reports the bytes a link of a table that holds the links, and of
// one that holds the first tenth. When results are being published, it also
// writes the engine's row of the scaling page.
func reportSize(s *measure.Session, engine, note string, links []shortener.Record, all, tenth space) {
	n, urlBytes := float64(len(links)), 0.0
	for _, r := range links {
		urlBytes += float64(len(r.URL))
	}
	others := []measure.Value{
		{Name: "with a tenth of the links", Value: tenth.total / (n / 10)},
		{Name: "the URL alone", Value: urlBytes / n},
	}
	if all.indexes > 0 {
		others = append(others, measure.Value{Name: "the indexes alone", Value: all.indexes / n})
	}
	s.Figure(measure.Figure{
		Name: "Space/engine=" + engine + "/links=100k", Note: note,
		Unit: "bytes a link", Brief: true, Ours: all.total / n, Others: others,
	})

	if write := flag.Lookup("write"); write == nil || write.Value.String() != "true" {
		return
	}
	page, err := os.ReadFile(scalingPage)
	s.Check(err)
	page, err = withSizing(page, engine, all.total/n)
	s.Check(err)
	s.Check(os.WriteFile(scalingPage, page, 0o644))
}

// withSizing returns the scaling page with the engine's row brought up to date.
func withSizing(page []byte, engine string, bytesPerLink float64) ([]byte, error) {
	row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(engine) + ` \| \d+ GB \| \d+ GB \|`)
	if !row.Match(page) {
		return nil, fmt.Errorf("%s has no row of sizes for %s", scalingPage, engine)
	}
	const gb = 1e9
	return row.ReplaceAllLiteral(page,
		fmt.Appendf(nil, "| %s | %.0f GB | %.0f GB |", engine, bytesPerLink*liveLinks/gb, bytesPerLink*keptLinks/gb)), nil
}
