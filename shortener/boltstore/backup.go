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
func (s *Store) WriteTo(w io.Writer) (n int64, err error) {
	defer func() { err = s.describe(err) }()
	if err := s.failed(); err != nil {
		return 0, err
	}
	spool, err := os.CreateTemp(folderOf(s.fullPath), tempPattern)
	if err != nil {
		return 0, err
	}
	// Without a name it cannot outlive a crash. Windows wants it closed first.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	if err := s.copyTo(spool); err != nil {
		return 0, err
	}
	// A DB closes its file, so this one lasts until the copy has been sent.
	db, err := bolt.Open(spool.Name(), 0, &bolt.Options{
		ReadOnly: true, OpenFile: func(string, int, fs.FileMode) (*os.File, error) { return spool, nil },
	})
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := checkCopy(spool, db); err != nil {
		return 0, err
	}
	return io.Copy(w, spool)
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
	_, err = checkFile(file, db)
	return err
}
