//go:build !purego

package bitmap

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// With the purego tag, package maphash hashes a key by reflection, which allocates.
func TestCounterHotPathsDoNotAllocate(t *testing.T) {
	var c Counter[string]
	c.Add("post", 1)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		c.Add("post", 1)
		c.Contains("post", 2)
		c.Count("other")
	}))
}
