package assign

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// tryAll tries every way to give the rows the columns that are not in used.
func tryAll(costs []int, columns int, used uint) int {
	if len(costs) == 0 {
		return 0
	}
	least := math.MaxInt
	for c, cost := range costs[:columns] {
		if used>>c&1 == 0 {
			least = min(least, cost+tryAll(costs[columns:], columns, used|1<<c))
		}
	}
	return least
}

func TestCostAgainstEveryAssignment(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		columns := 1 + r.IntN(6)
		costs := make([]int, columns*r.IntN(columns+1))
		for i := range costs {
			costs[i] = []int{0, 1, 2, 1000, 1000}[r.IntN(5)]
		}
		require.Equal(t, tryAll(costs, columns, 0), Cost(costs, columns), "%d columns: %v", columns, costs)
	}
}
