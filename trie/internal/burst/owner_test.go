package burst

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSnapshotsAreIndependent(t *testing.T) {
	for name, newKey := range keyShapes {
		t.Run(name, func(t *testing.T) {
			r, first := rand.New(rand.NewPCG(5, 6)), newMapPair(t)
			pairs := [3]*mapPair{first, first.snapshot(), first.snapshot()}
			for i := range 800 {
				first.set(newKey(r), i)
			}
			for step := range 3000 {
				p, key := pairs[r.IntN(len(pairs))], newKey(r)
				switch op := r.IntN(1000); {
				case op < 15:
					i := 1 + r.IntN(len(pairs)-1)
					pairs[i].check()
					pairs[i] = p.snapshot()
				case op < 18:
					p.deletePrefix(key[:len(key)/2+r.IntN(len(key)/2+1)])
				case op < 20:
					p.with(p.m.Clone).check()
				case (op < 800) == (step/1000%2 == 0) || len(p.model.keys) == 0:
					p.set(key, step)
				default:
					p.delete(p.model.keys[r.IntN(len(p.model.keys))])
				}
			}
			for _, p := range pairs {
				p.check()
			}
		})
	}
}

func TestWriteAfterSnapshotCopiesOnePath(t *testing.T) {
	var m Tree[int]
	for i := range 20_000 {
		m.Set(fmt.Sprint(i), i)
	}
	require.Less(t, testing.AllocsPerRun(5, func() {
		m.Snapshot()
		m.Set("12345", 0)
	}), 12.0)
	require.Zero(t, testing.AllocsPerRun(5, func() { m.Set("12345", 1) }))
}

// The race detector sees any write to a node that a snapshot shares.
func TestSnapshotsInOtherGoroutines(t *testing.T) {
	var m Tree[int]
	var wg sync.WaitGroup
	for round := range 8 {
		for i := range 400 {
			m.Set(fmt.Sprint(round*50+i), round)
		}
		for i := range 50 {
			m.Delete(fmt.Sprint((round-1)*50 + i))
		}
		snapshot := m.Snapshot()
		wg.Go(func() {
			seen := 0
			for key, v := range snapshot.Ascend("", "") {
				if v == round {
					seen++
				}
				snapshot.Set("!"+key, -1)
			}
			if seen != 400 {
				t.Errorf("snapshot %d has %d of its keys", round, seen)
			}
		})
	}
	wg.Wait()
}
