package measure

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// publish stores fresh results and writes the performance page and the chart.
// root is the repository.
func publish(root string, suites []Suite, fresh map[string][]groupResult) error {
	const marker = "<!-- The rest of this page is written by bench/compare. -->\n"
	path := filepath.Join(root, "docs", "performance.md")
	old, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%w (run this in the bench folder)", err)
	}
	intro, _, ok := strings.Cut(string(old), marker)
	if !ok {
		return fmt.Errorf("%s lacks the line %q", path, marker)
	}
	dir := filepath.Join(root, "bench", "results")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}

	var results []suiteResult
	var machines []string
	var tables strings.Builder
	for _, suite := range suites {
		result, err := load(dir, suite, fresh[suite.Name])
		if err == nil {
			err = result.store(dir)
		}
		if err != nil {
			return err
		}
		results = append(results, result)
		tables.WriteString(result.brief())
		for _, g := range result.Groups {
			if !slices.Contains(machines, g.Machine) {
				machines = append(machines, g.Machine)
			}
		}
	}
	page := fmt.Sprintf("%s%s\nMeasured on: %s.\n%s", intro, marker, strings.Join(machines, "; and on: "), &tables)
	return errors.Join(
		os.WriteFile(path, []byte(page), 0o644),
		os.WriteFile(filepath.Join(root, "docs", "ratios.svg"), []byte(chart(headlines(results))), 0o644),
	)
}
