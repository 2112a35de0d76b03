package engine

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

// The servers themselves are exercised by the tests of the adapters module,
// so that this module's tests need nothing but Go.

// stopper records how a test was stopped.
type stopper struct {
	T
	skipped, failed string
}

func (s *stopper) Skipf(format string, args ...any)  { s.skipped = fmt.Sprintf(format, args...) }
func (s *stopper) Fatalf(format string, args ...any) { s.failed = fmt.Sprintf(format, args...) }

func TestMissingProgram(t *testing.T) {
	const message = "engine: absent-server was not found: install the absent package"
	t.Setenv("PATH", t.TempDir())

	t.Setenv("CI", "")
	s := &stopper{T: t}
	findProgram(s, "absent-server", "the absent package")
	require.Equal(t, &stopper{T: t, skipped: message}, s)

	t.Setenv("CI", "true")
	s = &stopper{T: t}
	findProgram(s, "absent-server", "the absent package")
	require.Equal(t, &stopper{T: t, failed: message}, s)
}

func TestFreePort(t *testing.T) {
	addr := net.JoinHostPort(loopback, freePort(t))
	l, err := net.Listen("tcp", addr)
	require.NoError(t, err)
	require.NoError(t, l.Close())
	require.Error(t, reserve(t, addr), "it stays taken while nothing listens")
}
