//go:build !unix

package main

import "os"

// mapFile reads the whole file, on systems that have no mmap.
func mapFile(path string) ([]byte, error) { return os.ReadFile(path) }
