package switching

import (
	"cmp"
	"fmt"
	"hash/adler32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/golang/groupcache/consistenthash"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/consistent"
)

func ringNodes(names []string) (nodes []consistent.Node) {
	for _, name := range names {
		nodes = append(nodes, consistent.Node{Name: name})
	}
	return nodes
}

// movedKeys counts the keys, of 5,000, to which the two give different owners.
// The keys are numbers, as are the labels of nodes whose names are numbers, so
// many of them land exactly on a point.
func movedKeys(theirs *consistenthash.Map, ours *consistent.Ring) (moved int) {
	for i := range 5000 {
		if got, _ := ours.Get(fmt.Sprint(i)); got != theirs.Get(fmt.Sprint(i)) {
			moved++
		}
	}
	return moved
}

func TestGroupcacheOwners(t *testing.T) {
	// Numbers make ties: point 11 of node "1" is also point 1 of node "11".
	for _, format := range []string{"http://10.0.0.%d:8000", "%d"} {
		for _, points := range []int{0, 1, 160} {
			ours, err := consistent.New(consistent.Config{Placement: consistent.Groupcache, Points: points})
			require.NoError(t, err)
			same := func(names []string) {
				theirs := consistenthash.New(cmp.Or(points, 50), nil)
				theirs.Add(slices.Sorted(slices.Values(names))...)
				require.Equal(t, theirs.IsEmpty(), ours.Len() == 0)
				require.Zero(t, movedKeys(theirs, ours), "%d points on %q", points, names)
			}
			same(nil)
			var names []string
			for i := range 40 {
				names = append(names, fmt.Sprintf(format, i*7%40))
				require.NoError(t, ours.Add(consistent.Node{Name: names[i]}))
				same(names)
			}
			ours.Remove(names[:3]...)
			same(names[3:])
			require.NoError(t, ours.Set(ringNodes(names[:20])...))
			same(names[:20])
		}
	}
}

// The order of the peers counts only where points collide, as those of these peers do not.
func TestGroupcachePeersInAnyOrder(t *testing.T) {
	var names []string
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(200) {
		names = append(names, fmt.Sprintf("http://10.0.0.%d:8000", i))
	}
	theirs := consistenthash.New(50, nil)
	theirs.Add(names...)
	ours, err := consistent.New(consistent.Config{Placement: consistent.Groupcache}, ringNodes(names)...)
	require.NoError(t, err)
	for _, name := range names {
		for point := range 50 { // a key that is a point's label lands on that point
			got, _ := ours.Get(fmt.Sprint(point, name))
			require.Equal(t, theirs.Get(fmt.Sprint(point, name)), got)
		}
	}
}

func TestGroupcacheDifferences(t *testing.T) {
	ours, err := consistent.New(consistent.Config{Placement: consistent.Groupcache}, ringNodes([]string{"11", "1"})...)
	require.NoError(t, err)

	unsorted := consistenthash.New(50, nil)
	unsorted.Add("11", "1")
	got, _ := ours.Get("111")
	require.Equal(t, "1", unsorted.Get("111"))
	require.Equal(t, "11", got)

	ownHash := consistenthash.New(50, adler32.Checksum)
	ownHash.Add("1", "11")
	require.Greater(t, movedKeys(ownHash, ours), 1000)
}
