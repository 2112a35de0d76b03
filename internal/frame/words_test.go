package frame

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWordsMatchTheirPlainTwins(t *testing.T) {
	t.Run("uint16", func(t *testing.T) { testWords(t, (*Writer).Uint16s, readWords[uint16]) })
	t.Run("uint64", func(t *testing.T) { testWords(t, (*Writer).Uint64s, (*Reader).Uint64s) })
}

func testWords[W word](t *testing.T, write func(*Writer, []W), read func(*Reader, []W)) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, wordsAtOnce, wordsAtOnce + 1, chunkSize} {
		words := make([]W, n)
		for i := range words {
			words[i] = W(random.Uint64())
		}
		// One byte in front makes words span the borders of chunks.
		want, err := list.Marshal(func(w *Writer) { w.Uvarint(1); writeWordsPlain(w, words) })
		require.NoError(t, err)
		data, err := list.Marshal(func(w *Writer) { w.Uvarint(1); write(w, words) })
		require.NoError(t, err)
		require.Equal(t, want, data)

		for _, read := range []func(*Reader, []W){read, readWordsPlain[W]} {
			got := make([]W, n+1)
			require.NoError(t, list.Unmarshal(data, func(r *Reader) { r.Uvarint(); read(r, got[:n]) }))
			require.Equal(t, words, got[:n])
			require.ErrorIs(t, list.Unmarshal(data, func(r *Reader) { r.Uvarint(); read(r, got) }), ErrCorrupt)
		}
	}
}
