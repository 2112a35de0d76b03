// Package dataset finds the public data that some tests and benchmarks read.
// The data is not in the repository: SYSALGO_DATA names its folder.
package dataset

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a data file, such as "geo/places.csv". It reports
// false if SYSALGO_DATA is not set.
func Path(name string) (string, bool) {
	dir := os.Getenv("SYSALGO_DATA")
	return filepath.Join(dir, filepath.FromSlash(name)), dir != ""
}

// Read returns the contents of a data file. It skips the test if SYSALGO_DATA
// is not set.
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	path, ok := Path(name)
	if !ok {
		tb.Skipf("set SYSALGO_DATA to a folder that holds %s", name)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}
