package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

type saver interface {
	io.WriterTo
	io.ReaderFrom
}

// limiters lists what the state file holds, one after another.
func (g *gateway) limiters() []saver {
	return []saver{g.free.rate, g.free.daily, g.paid.rate, g.paid.daily, g.logins}
}

// load reads the state file, if there is one.
func (g *gateway) load(path string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	for _, l := range g.limiters() {
		if _, err := l.ReadFrom(f); err != nil {
			return fmt.Errorf("%s: %w; move it away to start afresh", path, err)
		}
	}
	return nil
}

// save replaces the state file in one step, so that a crash leaves a whole one.
func (g *gateway) save(path string) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	for _, l := range g.limiters() {
		if _, err := l.WriteTo(f); err != nil {
			return err
		}
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
