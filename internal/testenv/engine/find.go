package engine

import (
	"os"
	"os/exec"
	"path/filepath"
)

// findProgram returns the path of a program that is on PATH or in a folder
// that matches one of the patterns. install says how to get it.
func findProgram(t T, name, install string, patterns ...string) string {
	t.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	for _, pattern := range patterns {
		if path, ok := findFile(filepath.Join(pattern, name)); ok {
			return path
		}
	}
	missing(t, name, install)
	return ""
}

// findFile returns the last match of a pattern, which tends to be the newest version.
func findFile(pattern string) (path string, ok bool) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		return "", false
	}
	return paths[len(paths)-1], true
}

// missing skips the test, or fails it under CI=true.
func missing(t T, name, install string) {
	t.Helper()
	stop := t.Skipf
	if os.Getenv("CI") == "true" {
		stop = t.Fatalf
	}
	stop("engine: %s was not found: install %s", name, install)
}
