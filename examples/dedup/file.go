package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// load returns the filter saved at path, or nil if there is none yet.
func load(path string) (filter, error) {
	if path == "" {
		return nil, nil
	}
	// Learn before any line is printed whether the filter can be saved.
	temp, err := createBeside(path)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(temp.Close(), os.Remove(temp.Name())); err != nil {
		return nil, err
	}

	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	seen, err := readFilter(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return seen, nil
}

// save replaces the file at path in one step, so a crash leaves the old filter
// or the new one.
func save(path string, seen filter) error {
	temp, err := createBeside(path)
	if err != nil {
		return err
	}
	_, err = seen.WriteTo(temp)
	if old, statErr := os.Stat(path); err == nil && statErr == nil {
		err = temp.Chmod(old.Mode())
	}
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}

func createBeside(path string) (*os.File, error) {
	temp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return nil, fmt.Errorf("cannot save %s: %w", path, err)
	}
	return temp, nil
}
