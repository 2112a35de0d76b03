package boltstore

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	bolt "go.etcd.io/bbolt"
)

// fullPath returns a path that means the same whatever the working folder.
func fullPath(path string) (string, error) {
	if runtime.GOOS == "windows" {
		return filepath.Abs(path)
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return dir + "/" + path, err // filepath.Abs would take "link/.." to be "."
}

// followLinks returns the path that a symbolic link leads to, even if there is
// no file there yet. The links must not form a loop.
func followLinks(fullPath string) string {
	target, err := os.Readlink(fullPath)
	switch {
	case err != nil:
		return fullPath
	case filepath.IsAbs(target):
		return followLinks(target)
	}
	return followLinks(folderOf(fullPath) + target)
}

// folderOf is filepath.Dir, but leaves "link/.." alone.
func folderOf(fullPath string) string {
	dir, _ := filepath.Split(fullPath)
	return dir
}

// tempPattern names the files that a store keeps for a moment beside its own.
const tempPattern = ".boltstore-*"

// writeBeside fills a new bbolt file under a temporary name, and then has publish
// give it the name path. So a crash never leaves half a file there.
func writeBeside(path string, fill func(*bolt.DB) error, publish func(temp string) error) error {
	temp, err := os.CreateTemp(folderOf(path), tempPattern)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := temp.Close(); err != nil {
		return err
	}
	db, err := openToWrite(temp.Name())
	if err != nil {
		return err
	}
	defer db.Close() // if fill panics
	if err := errors.Join(fill(db), db.Close()); err != nil {
		return err
	}
	if err := publish(temp.Name()); err != nil {
		return err
	}
	if dir, err := os.Open(folderOf(path)); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every system can sync a folder
	}
	return nil
}
