package bitmap

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

func TestManySets(t *testing.T) {
	r := newRand(1)
	for round := range 30 {
		var sets []*Bitmap
		var inAll, inAny, inFirstOnly []uint64
		for i := range round % 6 {
			ids := mixed(r)
			if sets = append(sets, Of(ids...)); round%5 == 4 && i == round%3 {
				ids, sets[i] = nil, nil
			}
			if inAny = modelOp(inAny, ids, setOps[0].keep); i == 0 {
				inAll, inFirstOnly = ids, ids
			} else {
				inAll, inFirstOnly = modelOp(inAll, ids, setOps[1].keep), modelOp(inFirstOnly, ids, setOps[3].keep)
			}
		}
		requireHolds(t, And(sets...), inAll)
		requireHolds(t, Or(sets...), inAny)
		require.EqualValues(t, len(inAll), AndCount(sets...))
		require.EqualValues(t, len(inAny), OrCount(sets...))
		if len(sets) > 0 {
			requireHolds(t, AndNot(sets[0], sets[1:]...), inFirstOnly)
		}
	}
}

// Loose IDs of many sets fill pages of every form, with and without a page of
// their block in another set.
func TestUnionOfLooseSets(t *testing.T) {
	r := newRand(2)
	for _, ids := range samples(r, page.BlockSize) {
		var sets []*Bitmap
		for i := 0; i < len(ids); i += page.MaxLoose {
			sets = append(sets, Of(ids[i:min(i+page.MaxLoose, len(ids))]...))
		}
		requireCompact(t, Or(sets...), ids)
		paged := span(page.BlockSize+5, page.BlockSize+25)
		requireHolds(t, Or(append(sets, Of(paged...))...), modelOp(ids, paged, setOps[0].keep))
	}
}

func TestUnionOfManyDenseSets(t *testing.T) {
	n := uint64(20)
	if testing.Short() {
		n = 9
	}
	var sets []*Bitmap
	var want []uint64
	for i := range n {
		ids := every(13, i*5000, i*5000+12*page.BlockSize)
		sets, want = append(sets, Of(ids...)), modelOp(want, ids, setOps[0].keep)
		if i%6 == 2 {
			requireHolds(t, Or(sets...), want)
		}
	}
}

func TestUnionOfVeryManySets(t *testing.T) {
	sets := slices.Repeat([]*Bitmap{Of(span(0, 20)...)}, page.BlockSize)
	sets = append(sets, Of(span(page.BlockSize, page.BlockSize+20)...))
	requireHolds(t, Or(sets...), append(span(0, 20), span(page.BlockSize, page.BlockSize+20)...))
}
