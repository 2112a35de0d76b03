// Package linktest holds the checks that the link stores and leasers share: on
// an engine that crashes, on a wire that loses replies, and on the golden files.
package linktest

import (
	"testing"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

// SetUp returns the set-up function for a storetest suite whose subtests take
// turns on g. connect returns a new client of the data that belongs to t.
// Reopening is a crash and a restart. An outage lasts until the next subtest.
func SetUp[C any](g *engine.Group, connect func(t *testing.T) C) func(*testing.T) storetest.Engine[C] {
	return func(t *testing.T) storetest.Engine[C] {
		g.Revive()
		return storetest.Engine[C]{
			Client:  connect(t),
			Connect: func() C { return connect(t) },
			Reopen: func() C {
				g.Restart()
				return connect(t)
			},
			Break: g.Kill,
		}
	}
}
