package zklease

import (
	"net"
	"os"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
)

func TestGoldenV1(t *testing.T) {
	t.Parallel()
	counter, err := os.ReadFile("testdata/v1.counter")
	require.NoError(t, err)
	conn := connect(t, exampletest.Address(t), net.DialTimeout)
	// A node is left empty if its maker dies before the first lease.
	for want, data := range map[uint64][]byte{linktest.Counter: counter, 0: nil} {
		node, err := conn.Create("/golden", data, zk.FlagSequence, zk.WorldACL(zk.PermAll))
		require.NoError(t, err)
		l, err := New(conn, node)
		require.NoError(t, err)
		start, err := l.Lease(t.Context(), 1)
		require.NoError(t, err)
		require.Equal(t, want, start)
	}
}
