package crashtest

import (
	"testing"

	"github.com/sysalgo/sysalgo/shortener/storetest"
)

// SetUp returns the set-up function for a storetest suite whose subtests take
// turns on e. connect returns a new client of the data that belongs to t.
// Reopening is a crash and a restart. An outage lasts until the next subtest.
func SetUp[C any](e Engine, connect func(t *testing.T) C) func(*testing.T) storetest.Engine[C] {
	return func(t *testing.T) storetest.Engine[C] {
		e.Revive()
		return storetest.Engine[C]{
			Client:  connect(t),
			Connect: func() C { return connect(t) },
			Reopen: func() C {
				e.Restart()
				return connect(t)
			},
			Break: e.Kill,
		}
	}
}
