package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// Publish writes the results of a full run to the manual's folder: the tables of
// performance.md, the sizes in scaling.md, and the chart. It leaves the prose
// alone, and changes nothing if a page has no place for a result.
func Publish(docs, machine string, results []measure.Result) error {
	files := map[string]string{"ratios.svg": Chart(results)}
	var errs []error
	replace := func(name, pattern, text string) {
		if _, ok := files[name]; !ok {
			data, err := os.ReadFile(filepath.Join(docs, name))
			files[name], errs = string(data), append(errs, err)
		}
		place := regexp.MustCompile(pattern)
		if !place.MatchString(files[name]) {
			errs = append(errs, fmt.Errorf("nothing in %s matches %s", name, pattern))
		}
		files[name] = place.ReplaceAllLiteralString(files[name], text)
	}
	section := func(name, text string) {
		const end = "<!-- end -->"
		start := "<!-- written by bench/compare: " + name + " -->"
		replace("performance.md", "(?s)"+start+".*?"+end, start+"\n"+text+"\n"+end)
	}

	section("machine", "\n"+machine+"\n")
	for _, r := range results {
		section(r.Name, Tables(r))
		for _, f := range r.Figures {
			if engine, ok := strings.CutPrefix(f.Name, "Space/engine="); ok {
				// In billions: 30 million links a month for five years, and then a year's retention.
				const live, kept = 1.8, 2.16
				replace("scaling.md", `(?m)^\| `+engine+` \| \d+ GB \| \d+ GB \|`,
					fmt.Sprintf("| %s | %.0f GB | %.0f GB |", engine, f.Ours*live, f.Ours*kept))
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for name, text := range files {
		errs = append(errs, os.WriteFile(filepath.Join(docs, name), []byte(text), 0o644))
	}
	return errors.Join(errs...)
}
