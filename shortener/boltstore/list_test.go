package boltstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func TestListAfterATimeThatNoRecordCanHave(t *testing.T) {
	s := openFast(t, tempPath(t))
	fill(t, s, 3)
	for after, want := range map[time.Time]int{{}: 0, record(1).Created: 1, record(1).Created.Add(time.Microsecond): 2} {
		page, err := s.List(t.Context(), "", shortener.Link{Code: "a", Created: after}, 5)
		require.NoError(t, err)
		require.Len(t, page, want, after)
	}
}
