package adaptersbench

import (
	"os"
	"strings"
	"testing"
)

func TestScalingPageHasEveryRow(t *testing.T) {
	page, err := os.ReadFile("../" + scalingPage)
	if err != nil {
		t.Fatal(err)
	}
	for _, engine := range []string{"bbolt", "Redis", "PostgreSQL", "MongoDB"} {
		updated, err := withSizing(page, engine, 1000)
		if err != nil {
			t.Fatal(err)
		}
		if row := "\n| " + engine + " | 1800 GB | 2160 GB |"; strings.Count(string(updated), row) != 1 {
			t.Errorf("the page lacks %q", row)
		}
	}
	if _, err := withSizing(page, "SQLite", 1000); err == nil {
		t.Error("an engine without a row is not an error")
	}
}
