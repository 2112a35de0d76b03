package quadtree

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCellTableAgainstMap(t *testing.T) {
	const cells = 300
	rng := rand.New(rand.NewPCG(18, 0))
	var table cellTable[int]
	model := map[zoneCell][]int{}
	for step := range 20_000 {
		c := zoneCell(1 + rng.IntN(cells))
		if growing := step/2500%2 == 0; growing && rng.IntN(4) > 0 {
			list := table.getOrAdd(c)
			*list, model[c] = append(*list, step), append(model[c], step)
		} else if model[c] != nil {
			table.delete(c)
			delete(model, c)
		}
		if c := zoneCell(1 + rng.IntN(cells)); table.used != len(model) || table.used > 0 && !slices.Equal(table.get(c), model[c]) {
			t.Fatalf("step %d: cell %d has %v, want %v", step, c, table.get(c), model[c])
		}
	}
	require.LessOrEqual(t, len(table.buckets), 16, "it shrinks")
}
