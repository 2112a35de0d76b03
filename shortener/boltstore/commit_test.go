package boltstore

import (
	"context"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

func commits(t *testing.T, s *Store) (id int) {
	t.Helper()
	require.NoError(t, s.db.View(func(tx *bolt.Tx) error { id = tx.ID(); return nil }))
	return id
}

func TestWritersShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, tempPath(t))
		before := commits(t, s)
		s.writeLock <- struct{}{} // as if a commit were under way
		impatient, cancel := context.WithCancel(t.Context())
		errs := make([]error, 66)
		var wg sync.WaitGroup
		for i := range 65 {
			wg.Go(func() { errs[i] = s.Create(t.Context(), record(i%64)) })
			synctest.Wait()
		}
		wg.Go(func() { errs[65] = s.Create(impatient, record(99)) })
		synctest.Wait()
		cancel()
		synctest.Wait()
		<-s.writeLock
		wg.Wait()

		require.Equal(t, before+1, commits(t, s))
		require.Equal(t, make([]error, 64), errs[:64])
		require.ErrorIs(t, errs[64], shortener.ErrExists)
		require.ErrorIs(t, errs[65], context.Canceled)
		_, err := s.Get(t.Context(), record(99).Code)
		require.ErrorIs(t, err, shortener.ErrNotFound)

		start := time.Now()
		require.NoError(t, s.Create(t.Context(), record(64)))
		require.Zero(t, time.Since(start), "a lone writer waited")
		require.ErrorIs(t, s.Create(t.Context(), record(64)), shortener.ErrExists)
		require.Equal(t, before+2, commits(t, s), "a refusal needs no commit")
	})
}

func TestCommitThatIsReadableButNotSynced(t *testing.T) {
	s := open(t, tempPath(t))
	fill(t, s, 1)
	s.checkFailedCommit(os.ErrInvalid) // failed before its header was written
	_, err := s.Get(t.Context(), record(0).Code)
	require.NoError(t, err)

	s.lastCommit--
	s.checkFailedCommit(os.ErrInvalid)
	_, err = s.Get(t.Context(), record(0).Code)
	require.ErrorIs(t, err, os.ErrInvalid)
	require.ErrorContains(t, s.Create(t.Context(), record(1)), "must be reopened")
}
