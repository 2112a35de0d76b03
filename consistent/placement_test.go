package consistent

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These values must never change: users' data lies where they say.
func TestPlacementIsStable(t *testing.T) {
	nodes := []Node{
		{Name: "a:11211", Zone: "east"},
		{Name: "b:11211", Weight: 2, Zone: "east"},
		{Name: "c:11212", Weight: 0.3, Zone: "west"},
		{Name: "узел"},
	}
	for _, c := range []struct {
		placement             Placement
		fingerprint, position uint64
		replicas              string // digest of the replicas of 10,000 keys
	}{
		{Murmur3, 0xf383fe09a177c0e6, 0xcd01081bf0aa3a68, "c10e8bd76193af77"},
		{Ketama, 0xf5da3ccfed775e6b, 0x18dfda5600000000, "1ae0dff2e5b97df2"},
		{Libmemcached, 0x079cc8655477f264, 0x18dfda5600000000, "6da0075437e7dabc"},
		{Groupcache, 0x3ff15de5f8dcb917, 0x646f0d8600000000, "850c042e17af47db"},
	} {
		s := mustNew(t, Config{Placement: c.placement}, nodes...).Snapshot()
		require.Equal(t, c.fingerprint, s.Fingerprint())
		require.Equal(t, c.position, s.Position("user:42"))
		digest := sha256.New()
		for _, key := range keys(10_000) {
			digest.Write([]byte(strings.Join(s.AppendReplicas(nil, key, 4), " ") + "\n"))
		}
		require.Equal(t, c.replicas, fmt.Sprintf("%.8x", digest.Sum(nil)), c.placement)
	}
}

func FuzzParsePlacement(f *testing.F) {
	for _, s := range []string{"murmur3", " KETAMA\n", "Libmemcached", "groupcache", "", "1", "Placement(3)"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		want, known := map[string]Placement{"murmur3": Murmur3, "ketama": Ketama, "libmemcached": Libmemcached, "groupcache": Groupcache}[strings.ToLower(strings.TrimSpace(s))]
		got, err := ParsePlacement(s)
		require.Equal(t, known, err == nil, err)
		require.Equal(t, want, got)
	})
}
