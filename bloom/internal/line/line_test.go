package line

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// nearlyFull fills words so that one missing bit often decides an answer.
func nearlyFull(random *rand.Rand, words []uint64) {
	for i := range words {
		words[i] = random.Uint64() | random.Uint64() | random.Uint64()
	}
}

func TestLinesMatchTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var plain Line
		nearlyFull(random, plain[:])
		single, shared := plain, plain
		for range random.IntN(20) {
			bits := random.Uint64()
			Prefetch([]Probe{{&plain, bits}, {&single, bits}})
			found := hasPlain(&plain, bits)
			require.Equal(t, found, Has(&plain, bits))
			require.Equal(t, found, HasShared(&plain, bits))
			require.Equal(t, found, hasSharedPlain(&plain, bits))
			require.Equal(t, !found, setPlain(&plain, bits))
			require.Equal(t, !found, Set(&single, bits))
			SetShared(&shared, bits)
			require.Equal(t, []Line{plain, plain}, []Line{single, shared})
		}
	}
}

func TestCandidates(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var columns []Column
	for len(columns) <= MaxColumns {
		for range 20 {
			h1, h2, want := random.Uint64(), random.Uint64(), uint64(0)
			for i, c := range columns {
				row := new(big.Int).Mul(new(big.Int).SetUint64(h1), new(big.Int).SetUint64(c.Rows))
				if hasPlain((*Line)(c.Words[row.Rsh(row, 64).Uint64()*c.RowBytes/8:]), h2) {
					want |= 1 << i
				}
			}
			require.Equal(t, want, Candidates(columns, h1, h2))
			require.Equal(t, want, candidatesPlain(columns, h1, h2))
		}
		c := Column{Rows: 1 + random.Uint64N(9), RowBytes: 64 * (1 + random.Uint64N(3))}
		c.Words = make([]uint64, c.Rows*c.RowBytes/8)
		nearlyFull(random, c.Words)
		columns = append(columns, c)
	}
}

func TestCountShared(t *testing.T) {
	const all = ^uint64(0)
	ones, chance := CountShared(&Line{all, all, all, all, all, all, all >> 32, all >> 48})
	require.Equal(t, uint64(6*64+32+16), ones)
	require.InDelta(t, 0.5*0.25, chance, 0)
}
