package switching

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"testing"

	classic "github.com/bits-and-blooms/bloom/v3"
	panmari "github.com/panmari/cuckoofilter"
	seiflotfy "github.com/seiflotfy/cuckoofilter"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bloom"
)

// Each library has false positives of its own. At this rate, neither has any here.
const bloomKeys, bloomRate = 1000, 1e-9

func bloomKey(i int) []byte { return fmt.Append(nil, "key ", i) }

// bloomPair returns both libraries' filters, with the keys from lo to below hi.
func bloomPair(t *testing.T, lo, hi int) (*classic.BloomFilter, *bloom.Filter) {
	theirs := classic.NewWithEstimates(bloomKeys, bloomRate)
	ours, err := bloom.New(bloomKeys, bloomRate)
	require.NoError(t, err)
	for i := lo; i < hi; i += 2 {
		theirs.Add(bloomKey(i)).AddString(string(bloomKey(i + 1)))
		require.True(t, ours.Add(bloomKey(i)) && ours.AddString(string(bloomKey(i+1))))
	}
	return theirs, ours
}

func requireSameBloomKeys(t *testing.T, theirs *classic.BloomFilter, ours *bloom.Filter, count int) {
	t.Helper()
	for i := range bloomKeys {
		key := bloomKey(i)
		require.Equal(t, theirs.Test(key), ours.Contains(key))
		require.Equal(t, theirs.TestString(string(key)), ours.ContainsString(string(key)))
		require.Equal(t, []bool{theirs.Test(key)}, ours.ContainsBatch(nil, [][]byte{key}))
		if ours.Contains(key) {
			count--
		}
	}
	require.Zero(t, count)
}

func TestBloomTestAndAdd(t *testing.T) {
	for _, add := range []func(*classic.BloomFilter, []byte) bool{(*classic.BloomFilter).TestAndAdd, (*classic.BloomFilter).TestOrAdd} {
		theirs, ours := bloomPair(t, 0, 100)
		for i := range 500 {
			require.Equal(t, add(theirs, bloomKey(i%300)), !ours.Add(bloomKey(i%300)))
		}
		requireSameBloomKeys(t, theirs, ours, 300)
	}
}

func TestBloomMergeCopyAndClear(t *testing.T) {
	theirs, ours := bloomPair(t, 0, 300)
	theirOther, ourOther := bloomPair(t, 200, 500)
	theirCopy, ourCopy := theirs.Copy(), ours.Clone()
	require.NoError(t, theirs.Merge(theirOther))
	require.NoError(t, ours.Union(ourOther))
	requireSameBloomKeys(t, theirs, ours, 500)
	require.InEpsilon(t, theirs.ApproximatedSize(), ours.Stats().EstimatedKeys, 0.03)
	require.InEpsilon(t, theirs.Cap(), ours.Stats().Bits, 0.3)
	ours.Clear()
	requireSameBloomKeys(t, theirs.ClearAll(), ours, 0)
	requireSameBloomKeys(t, theirCopy, ourCopy, 300)
}

func TestBloomSaving(t *testing.T) {
	for _, move := range []func(from io.WriterTo, to io.ReaderFrom){
		func(from io.WriterTo, to io.ReaderFrom) {
			var file bytes.Buffer
			_, err := from.WriteTo(&file)
			require.NoError(t, err)
			_, err = to.ReadFrom(&file)
			require.NoError(t, err)
		},
		func(from io.WriterTo, to io.ReaderFrom) {
			var file bytes.Buffer
			require.NoError(t, gob.NewEncoder(&file).Encode(from))
			require.NoError(t, gob.NewDecoder(&file).Decode(to))
		},
		func(from io.WriterTo, to io.ReaderFrom) {
			text, err := json.Marshal(from)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, to))
		},
	} {
		theirs, ours := bloomPair(t, 0, 300)
		theirLoaded, ourLoaded := new(classic.BloomFilter), new(bloom.Filter)
		move(theirs, theirLoaded)
		move(ours, ourLoaded)
		requireSameBloomKeys(t, theirLoaded, ourLoaded, 300)
	}
}

func TestBloomBehindAMutex(t *testing.T) {
	theirs, _ := bloomPair(t, 0, 0)
	ours, err := bloom.NewSync(bloomKeys, bloomRate)
	require.NoError(t, err)
	var mu sync.Mutex
	var theirNew int64
	var ourNew atomic.Int64
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for i := range 500 {
				mu.Lock()
				if !theirs.TestAndAdd(bloomKey(i)) {
					theirNew++
				}
				mu.Unlock()
				if ours.Add(bloomKey(i)) {
					ourNew.Add(1)
				}
			}
		})
	}
	workers.Wait()
	require.Equal(t, theirNew, ourNew.Load())
	requireSameBloomKeys(t, theirs, ours.Snapshot(), 500)
}

type cuckooFilter interface {
	Insert([]byte) bool
	Lookup([]byte) bool
	Delete([]byte) bool
	Count() uint
	Reset()
	Encode() []byte
}

func TestCuckooFilters(t *testing.T) {
	const n, trials = 3700, 300_000
	for _, c := range []struct {
		theirs cuckooFilter
		decode func([]byte) (cuckooFilter, error)
		rate   float64
	}{
		{panmari.NewFilter(n), func(data []byte) (cuckooFilter, error) { return panmari.Decode(data) }, 0.00012},
		{seiflotfy.NewFilter(n), func(data []byte) (cuckooFilter, error) { return seiflotfy.Decode(data) }, 0.03},
	} {
		saved, err := bloom.NewDeletable(n, c.rate)
		require.NoError(t, err)
		for i := range n { // a few keys come twice
			require.Equal(t, c.theirs.Insert(bloomKey(i%(n-10))), saved.Add(bloomKey(i%(n-10))) == nil)
		}
		theirs, err := c.decode(c.theirs.Encode())
		require.NoError(t, err)
		data, err := saved.MarshalBinary()
		require.NoError(t, err)
		var ours bloom.Deletable
		require.NoError(t, ours.UnmarshalBinary(data))

		for _, contains := range []func([]byte) bool{theirs.Lookup, ours.Contains} {
			wrong := 0
			for i := range trials {
				if contains(bloomKey(n + i)) {
					wrong++
				}
			}
			require.InEpsilon(t, c.rate*trials, wrong, 0.5)
		}
		for i := range n - 10 {
			require.Equal(t, theirs.Lookup(bloomKey(i)), ours.Contains(bloomKey(i)))
			require.Equal(t, theirs.Delete(bloomKey(i)), ours.Remove(bloomKey(i)))
			require.EqualValues(t, theirs.Count(), ours.Len())
		}
		require.True(t, theirs.Lookup(bloomKey(0)) && ours.Contains(bloomKey(0)), "it was added twice")
		theirs.Reset()
		ours.Clear()
		require.Equal(t, theirs.Lookup(bloomKey(0)), ours.Contains(bloomKey(0)))
		require.EqualValues(t, theirs.Count(), ours.Len())
	}
}

func TestBloomRefusesTheOtherLibrarysBytes(t *testing.T) {
	theirs, _ := bloomPair(t, 0, 300)
	data, err := theirs.MarshalBinary()
	require.NoError(t, err)
	require.ErrorIs(t, new(bloom.Filter).UnmarshalBinary(data), bloom.ErrCorrupt)
	require.ErrorIs(t, new(bloom.Deletable).UnmarshalBinary(panmari.NewFilter(100).Encode()), bloom.ErrCorrupt)
}
