package bloom

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLineFunctionsMatchTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var start line
		for i := range start { // nearly full, so that one missing bit often decides
			start[i] = random.Uint64() | random.Uint64() | random.Uint64()
		}
		plain, single, batch, shared := start, start, start, start
		var probes []probe
		wantFound, wantChanged := []bool{}, []bool{}
		for range random.IntN(20) {
			bits := random.Uint64()
			probes = append(probes, probe{&batch, bits})
			wantFound = append(wantFound, hasPlain(&start, bits))

			found := hasPlain(&plain, bits)
			require.Equal(t, found, has(&plain, bits))
			require.Equal(t, found, hasShared(&plain, bits))
			require.Equal(t, found, hasAtomic(&plain, bits))
			require.Equal(t, !found, setPlain(&plain, bits))
			require.Equal(t, !found, set(&single, bits))
			setAtomic(&shared, bits)
			wantChanged = append(wantChanged, !found)
		}
		got := make([]bool, len(probes))
		prefetch(probes)
		for _, each := range []struct{ has, set func([]probe, []bool) }{{hasEach, setEach}, {hasEachPlain, setEachPlain}} {
			batch = start
			each.has(probes, got)
			require.Equal(t, wantFound, got)
			each.set(probes, got)
			require.Equal(t, wantChanged, got)
			require.Equal(t, []line{plain, plain, plain}, []line{single, batch, shared})
		}
	}
}
