//go:build !race

package consistent

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The race detector makes sync.Pool drop items on purpose.
func TestAppendReplicasDoesNotAllocate(t *testing.T) {
	r, names := mustNew(t, Config{}, fleet(20)...), make([]string, 0, 20)
	require.Zero(t, testing.AllocsPerRun(100, func() { names = r.AppendReplicas(names[:0], "key", 20) }))
}

func TestCandidatesDoesNotAllocate(t *testing.T) {
	s, n := mustNew(t, Config{}, fleet(20)...).Snapshot(), 0
	require.Zero(t, testing.AllocsPerRun(100, func() {
		for range s.Candidates("key") {
			n++
		}
	}))
	require.Equal(t, 101*20, n)
}
