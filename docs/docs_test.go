// Package docs_test keeps the manual in step with the code.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	repo = os.DirFS("..")

	goBlock   = regexp.MustCompile("(?s)```go\n(.*?)```")
	code      = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	localLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInSlug = regexp.MustCompile(`[^\pL\d _-]`)
)

// files returns the text of every file with the extension, by path.
func files(t *testing.T, ext string) map[string]string {
	t.Helper()
	if _, err := fs.Stat(repo, "adapters"); err != nil {
		t.Skip("the manual covers all three modules, and this copy holds one")
	}
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(repo, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || path.Ext(name) != ext {
			return err
		}
		text, err := fs.ReadFile(repo, name)
		found[name] = string(text)
		return err
	}))
	require.NotEmpty(t, found)
	return found
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

func TestGoBlocksComeFromCompiledCode(t *testing.T) {
	var sources strings.Builder
	for _, text := range files(t, ".go") {
		sources.WriteString(squeeze(text))
	}
	for page, text := range files(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			if !strings.Contains(sources.String(), squeeze(block[1])) {
				t.Errorf("%s: no Go file holds\n%s", page, block[1])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := files(t, ".md")
	anchors := map[string]bool{}
	for page, text := range pages {
		for _, h := range heading.FindAllStringSubmatch(text, -1) {
			slug := notInSlug.ReplaceAllString(strings.ToLower(h[1]), "")
			anchors[page+"#"+strings.ReplaceAll(slug, " ", "-")] = true
		}
	}
	for page, text := range pages {
		for _, link := range localLink.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			if _, err := fs.Stat(repo, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !anchors[target+"#"+anchor] {
				t.Errorf("%s: %s has no heading %q", page, target, anchor)
			}
		}
	}
}
