package boltstore

import (
	"io"
	"io/fs"
	"os"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
)

// WriteTo writes a backup to w: a file that [Open] accepts, with every write
// that had returned when the call began. The store serves meanwhile.
//
// It first copies the file within its folder, which needs the room, and checks
// that copy. So a slow w holds nothing up, and w gets nothing that Open would
// refuse. A damaged record is copied as it is. Each call keeps its copy until it
// returns, so a server should send one backup at a time.
func (s *Store) WriteTo(w io.Writer) (int64, error) {
	if err := s.failed(); err != nil {
		return 0, s.describe(err)
	}
	spool, err := os.CreateTemp(folderOf(s.fullPath), draftPattern)
	if err != nil {
		return 0, s.describe(err)
	}
	// Without a name it cannot outlive a crash. Windows wants it closed first.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	if err := s.copyTo(spool); err != nil {
		return 0, s.describe(err)
	}
	// A DB closes its file, so this one lasts until the copy has been sent.
	db, err := bolt.Open(spool.Name(), 0, &bolt.Options{
		ReadOnly: true, PageSize: pageSize, OpenFile: func(string, int, fs.FileMode) (*os.File, error) { return spool, nil },
	})
	if err != nil {
		return 0, s.describe(err)
	}
	defer db.Close()
	if err := checkCopy(spool, db); err != nil {
		return 0, s.describe(err)
	}
	n, err := io.Copy(w, spool)
	return n, s.describe(err)
}

// copyTo copies the latest commit to an empty file, and rewinds that. While its
// transaction lasts bbolt cannot map a larger file, and any call may have to wait.
func (s *Store) copyTo(file *os.File) error {
	tx, err := s.begin(false)
	if err != nil {
		return err
	}
	_, err = tx.WriteTo(file)
	_ = tx.Rollback() // it is open and wrote nothing
	if err != nil {
		return err
	}
	_, err = file.Seek(0, io.SeekStart)
	return err
}

// checkCopy returns the error that Open would refuse a file with. db reads it.
func checkCopy(file *os.File, db *bolt.DB) (err error) {
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	t, err := checkFile(file)
	if err != nil {
		return err
	}
	return db.View(func(tx *bolt.Tx) error {
		if _, err := checkBuckets(tx, t); err != nil {
			return err
		}
		return new(log).load(tx.Bucket(logBucket))
	})
}
