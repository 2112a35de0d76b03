package measure

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func answering(name string, answer uint64) Entrant {
	return Loop(name, 1, func() uint64 { return answer })
}

func check(entrants ...Entrant) error { return race{name: "Get", entrants: entrants}.check() }

func TestEveryAnswerIsChecked(t *testing.T) {
	ours, peer := answering(Ours, 1), answering("peer", 2)
	require.NoError(t, check(ours, answering("peer", 1)))
	require.NoError(t, check(ours.WantAll(), peer.Between(2, 3)))
	require.NoError(t, check(answering(Ours, 0).Want(0)))

	require.EqualError(t, check(ours, peer), "Get: peer answers 2, and sysalgo answers 1")
	require.ErrorContains(t, check(ours.Want(1), peer), "peer answers 2")
	require.ErrorContains(t, check(ours.Want(1), peer.ForScale()), "peer answers 2")
	require.ErrorContains(t, check(ours.Want(1), peer.Between(3, 4)), "outside [3, 4]")
	require.ErrorContains(t, check(ours.Want(0)), "outside [0, 0]")
	require.ErrorContains(t, check(ours), "nothing checks")
	require.ErrorContains(t, check(ours, peer.Want(2)), "nothing checks")
	require.ErrorContains(t, check(answering(Ours, 0), answering("peer", 0)), "did nothing")
	require.ErrorContains(t, check(Loop(Ours, 0, ours.run).Want(1)), "no operations")
}

func TestAnswers(t *testing.T) {
	items, same := []uint64{1, 2, 4, 8, 16}, func(v uint64) uint64 { return v }
	require.EqualValues(t, 31, Each(Ours, items, same).Answer())
	require.EqualValues(t, 31, Parallel(Ours, 3, items, same).Answer())
	require.EqualValues(t, 2, Count(Ours, items, func(v uint64) bool { return v > 4 }).Answer())
	require.EqualValues(t, 7, Build(Ours, 1, func() uint64 { return 7 }, same).Answer())

	var state uint64
	change := Each(Ours, items, func(v uint64) uint64 { state += v; return 0 })
	require.EqualValues(t, 131, change.Then(func() uint64 { return state }).Before(func() { state = 100 }).Answer())
}

var sink []byte

func TestAnAllocationFailsTheRace(t *testing.T) {
	if raceDetector() {
		t.Skip("allocations are not checked under the race detector")
	}
	every := func(n int) Entrant {
		return Loop(Ours, 10_000, func() uint64 {
			for range 10_000 / n {
				sink = make([]byte, 64)
			}
			return 1
		}).Want(1)
	}
	require.NoError(t, check(every(1)))
	require.NoError(t, check(every(10_000).NoAlloc()))
	require.EqualError(t, check(every(1000).NoAlloc()), "Get: sysalgo allocates")
}
