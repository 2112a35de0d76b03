package bloom

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"testing"

	"github.com/spaolacci/murmur3"
	"github.com/stretchr/testify/require"
)

// A model is a filter written from the format's description: a set of bit
// numbers, found with big integers.
type model struct {
	segments, rows, probes uint64
	bits                   map[uint64]bool
}

func newModel(f *Filter) *model {
	return &model{f.shape.Segments, f.shape.Rows, f.shape.Probes, map[uint64]bool{}}
}

func multiply(a, b uint64) (hi, lo uint64) {
	product := new(big.Int).Mul(new(big.Int).SetUint64(a), new(big.Int).SetUint64(b)).FillBytes(make([]byte, 16))
	return binary.BigEndian.Uint64(product), binary.BigEndian.Uint64(product[8:])
}

func (m *model) bitsOf(key []byte) (bits []uint64) {
	h1, y := murmur3.Sum128(key)
	segment, x := multiply(h1, m.segments)
	for column := range m.probes {
		row, _ := multiply(x, m.rows)
		line := (segment*m.rows+row)*m.probes + column
		for word := range uint64(8) {
			bits = append(bits, 512*line+64*word+y>>(8*word)%64)
		}
		hi, lo := multiply(y, 0x9e3779b97f4a7c15)
		x += hi ^ lo
		hi, lo = multiply(x, 0xbf58476d1ce4e5b9)
		y += hi ^ lo
	}
	return bits
}

func (m *model) contains(key []byte) bool {
	for _, bit := range m.bitsOf(key) {
		if !m.bits[bit] {
			return false
		}
	}
	return true
}

func (m *model) add(key []byte) (isNew bool) {
	for _, bit := range m.bitsOf(key) {
		isNew = isNew || !m.bits[bit]
		m.bits[bit] = true
	}
	return isNew
}

func (m *model) requireSameBits(t *testing.T, f *Filter) {
	t.Helper()
	require.Len(t, m.bits, int(f.bits.Count()))
	for bit := range m.bits {
		if !f.bits.Test(uint(bit)) {
			t.Fatalf("bit %d is clear", bit)
		}
	}
}

// filter is what Filter and SyncFilter have in common.
type filter interface {
	Add([]byte) bool
	AddString(string) bool
	AddBatch([]bool, [][]byte) []bool
	Contains([]byte) bool
	ContainsString(string) bool
	ContainsBatch([]bool, [][]byte) []bool
	Clear()
	Stats() Stats
	MarshalBinary() ([]byte, error)
	UnmarshalBinary([]byte) error
}

// bothTypes runs test on a Filter and on a SyncFilter. Either is a view of plain.
func bothTypes(t *testing.T, n uint64, p float64, test func(t *testing.T, f filter, plain *Filter)) {
	t.Run(fmt.Sprintf("Filter/n=%d/p=%v", n, p), func(t *testing.T) {
		f := mustNew(t, n, p)
		test(t, f, f)
	})
	t.Run(fmt.Sprintf("SyncFilter/n=%d/p=%v", n, p), func(t *testing.T) {
		s, err := NewSync(n, p)
		require.NoError(t, err)
		test(t, s, s.load())
	})
}

func mustNew(tb testing.TB, n uint64, p float64) *Filter {
	tb.Helper()
	f, err := New(n, p)
	require.NoError(tb, err)
	return f
}

func mustMarshal(tb testing.TB, f filter) []byte {
	tb.Helper()
	data, err := f.MarshalBinary()
	require.NoError(tb, err)
	return data
}

// urls returns n similar keys, numbered from first.
func urls(first, n int) [][]byte {
	keys := make([][]byte, n)
	for i := range keys {
		keys[i] = fmt.Appendf(nil, "https://example.com/page/%d", first+i)
	}
	return keys
}
