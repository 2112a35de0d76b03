package quadtree

import (
	"bytes"
	"encoding/gob"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// goldenPolygon has two parts, a hole on another turn, and a ring that runs clockwise.
func goldenPolygon(t *testing.T) *Polygon {
	return parsePolygon(t, `{"type":"MultiPolygon","coordinates":[
		[[[170,0],[290,0],[290,5],[170,5]],[[-109.8,1],[-100.1,1],[-105,2]]],[`+unitHole+`]]}`)
}

func TestPolygonGoldenFile(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.polygon")
	require.NoError(t, err)
	var p Polygon
	require.NoError(t, p.UnmarshalBinary(data))
	require.Equal(t, goldenPolygon(t).Parts(), p.Parts())
	written, err := p.MarshalBinary()
	require.NoError(t, err)
	require.Equal(t, data, written)

	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		require.ErrorIs(t, p.UnmarshalBinary(flipped), frame.ErrCorrupt)
		require.ErrorIs(t, p.UnmarshalBinary(data[:i]), frame.ErrCorrupt)
	}
	require.Equal(t, goldenPolygon(t).Parts(), p.Parts())
}

func TestPolygonInGob(t *testing.T) {
	type record struct {
		Value, Zero  Polygon
		Pointer, Nil *Polygon
	}
	p := goldenPolygon(t)
	var stream bytes.Buffer
	var back record
	require.NoError(t, gob.NewEncoder(&stream).Encode(record{Value: *p, Pointer: p}))
	require.NoError(t, gob.NewDecoder(&stream).Decode(&back))
	require.Equal(t, record{Value: *p, Pointer: p}, back)
}

// FuzzPolygonBody gives the decoder bodies whose checksums are right.
func FuzzPolygonBody(f *testing.F) {
	f.Add(append([]byte{1, 1, 4}, bytes.Repeat([]byte{1, 2, 3, 4, 5, 6, 7}, 10)[:64]...))
	f.Add([]byte{1, 1, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, body []byte) {
		data, err := polygonFormat.Marshal(func(w *frame.Writer) { w.Bytes(body) })
		require.NoError(t, err)
		var p, back Polygon
		if err := p.UnmarshalBinary(data); err != nil {
			require.ErrorIs(t, err, frame.ErrCorrupt)
			require.Zero(t, p)
			return
		}
		data, err = p.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, back.UnmarshalBinary(data))
		require.Equal(t, p.Parts(), back.Parts())
	})
}
