package frame

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

type byPointer = ByPointer

// An idList is the smallest type that is saved through a Codec.
type idList[K comparable] struct {
	byPointer
	ids []K
}

func (l *idList[K]) codec() Codec {
	return Codec{
		Format: list,
		Encode: func(w *Writer) {
			write := IDWriter[K](w)
			w.Uvarint(uint64(len(l.ids)))
			for _, id := range l.ids {
				write(id)
			}
		},
		Decode: func(r *Reader) func() {
			var ids []K
			read := IDReader[K](r)
			for n := r.Uvarint(); n > 0 && r.Err() == nil; n-- {
				ids = append(ids, read())
			}
			return func() { l.ids = ids }
		},
	}
}

func (l *idList[K]) MarshalJSON() ([]byte, error)    { return l.codec().MarshalJSON() }
func (l *idList[K]) UnmarshalJSON(text []byte) error { return l.codec().UnmarshalJSON(text) }

// requireTextOfMapKeys checks that ids come back, and are saved as encoding/json writes the keys of a map.
func requireTextOfMapKeys[K comparable](t *testing.T, ids ...K) {
	t.Helper()
	data, err := (&idList[K]{ids: ids}).codec().MarshalBinary()
	require.NoError(t, err)
	var same idList[K]
	require.NoError(t, same.codec().UnmarshalBinary(data))
	require.Equal(t, ids, same.ids)

	var texts idList[string]
	require.NoError(t, texts.codec().UnmarshalBinary(data))
	for i, id := range ids {
		want, err := json.Marshal(map[K]int{id: 1})
		require.NoError(t, err)
		require.JSONEq(t, string(want), `{"`+texts.ids[i]+`": 1}`)
	}
}

func TestIDsAreSavedAsJSONSavesMapKeys(t *testing.T) {
	type name string
	requireTextOfMapKeys(t, "", "é")
	requireTextOfMapKeys(t, name("a"), name("bc"))
	requireTextOfMapKeys[int8](t, math.MinInt8, 0, math.MaxInt8)
	requireTextOfMapKeys[uint64](t, 0, math.MaxUint64)
	requireTextOfMapKeys(t, netip.MustParseAddr("::1"), netip.Addr{}, netip.MustParseAddr("192.0.2.1"))
}

func TestAnIDThatCannotBeSavedNamesItsType(t *testing.T) {
	_, err := new(idList[[2]int]).codec().WriteTo(io.Discard)
	require.ErrorContains(t, err, "[2]int")

	data, err := (&idList[int]{ids: []int{300}}).codec().MarshalBinary()
	require.NoError(t, err)
	require.ErrorContains(t, new(idList[float64]).codec().UnmarshalBinary(data), "float64")
	require.ErrorContains(t, new(idList[uint8]).codec().UnmarshalBinary(data), `"300" is not a uint8`)
}

func TestReadFromCountsTheBytesOfAFailureToo(t *testing.T) {
	l := &idList[int]{ids: []int{1, 2}}
	data, err := l.codec().MarshalBinary()
	require.NoError(t, err)
	for size := range len(data) + 1 {
		n, err := l.codec().ReadFrom(bytes.NewReader(data[:size]))
		require.EqualValues(t, size, n)
		require.Equal(t, size < len(data), errors.Is(err, ErrCorrupt))
		require.Equal(t, []int{1, 2}, l.ids)
	}
}

func TestAFailedWriteLeavesNoWholeFrame(t *testing.T) {
	var saved bytes.Buffer
	_, err := Codec{Format: list, Encode: func(w *Writer) {
		w.Bytes(make([]byte, chunkSize))
		w.Fail(io.ErrClosedPipe)
	}}.WriteTo(&saved)
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.ErrorIs(t, list.Unmarshal(saved.Bytes(), func(r *Reader) { r.Bytes(make([]byte, chunkSize)) }), ErrCorrupt)
}

func TestJSON(t *testing.T) {
	type state struct{ List idList[int] }
	saved := state{idList[int]{ids: []int{7}}}
	text, err := json.Marshal(&saved)
	require.NoError(t, err)
	var loaded state
	for _, text := range []string{string(text), `{"List": {}}`, `{"List": null}`} {
		require.NoError(t, json.Unmarshal([]byte(text), &loaded))
		require.Equal(t, saved, loaded)
	}
	require.ErrorIs(t, json.Unmarshal([]byte(`{"List": {"a": 1}}`), &loaded), ErrCorrupt)

	_, err = json.Marshal(saved)
	require.ErrorContains(t, err, "pointer")

	text, err = Codec{Format: list, Encode: func(w *Writer) { w.Fail(ErrZero) }}.MarshalJSON()
	require.NoError(t, err)
	require.Equal(t, "{}", string(text))
}

func TestNoJSON(t *testing.T) {
	var unsaved struct{ NoJSON }
	_, err := json.Marshal(unsaved)
	require.ErrorIs(t, err, errNoJSON)
	require.ErrorIs(t, json.Unmarshal([]byte(`{"a": 1}`), &unsaved), errNoJSON)
	require.NoError(t, json.Unmarshal([]byte(`{}`), &unsaved))
}
