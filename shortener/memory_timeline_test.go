package shortener

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTimelineAgainstASlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	draw := func() position { return position{rng.Int64N(100), alphabet[rng.IntN(8):]} }
	var line timeline
	var model []position
	for step := range 12_000 {
		p, growing := draw(), step/3000%2 == 0
		switch i, found := slices.BinarySearchFunc(model, p, position.compare); {
		case !found && growing:
			line.add(p)
			model = slices.Insert(model, i, p)
		case found && (!growing || step%4 == 0):
			line.remove(p)
			model = slices.Delete(model, i, i+1)
		case step%16 == 0 && len(model) > 0:
			got := slices.Collect(line.before(p))
			if slices.Reverse(got); !slices.Equal(got, model[:i]) {
				t.Fatalf("step %d: got %v, want %v", step, got, model[:i])
			}
		}
		if slices.ContainsFunc(line.blocks, func(b []position) bool { return len(b) == 0 || len(b) >= blockSize }) {
			t.Fatalf("step %d: a block is empty or too long", step)
		}
	}
}
