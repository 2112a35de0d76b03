package bitmap

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

type post struct {
	Readers *Bitmap
	Likes   Bitmap
}

func TestJSONRoundTrip(t *testing.T) {
	ids := mixed(newRand(1))
	text, err := json.Marshal(post{Of(ids...), *Of(7)})
	require.NoError(t, err)
	var got post
	require.NoError(t, json.Unmarshal(text, &got))
	requireHolds(t, got.Readers, ids)
	requireHolds(t, &got.Likes, []uint64{7})
}

func TestJSONOfTheFirstRelease(t *testing.T) {
	var got post
	require.NoError(t, json.Unmarshal([]byte(`{"Readers": { }, "Likes": null}`), &got))
	requireHolds(t, got.Readers, nil)
	requireHolds(t, &got.Likes, nil)
}

func TestBadJSON(t *testing.T) {
	b := Of(42)
	for _, text := range []string{`""`, `"U0FCTQ=="`, `"?"`, `[1, 2]`, `[1000]`, `{"ids": [1]}`, `5`} {
		require.ErrorIs(t, json.Unmarshal([]byte(text), b), ErrCorrupt, text)
	}
	requireHolds(t, b, []uint64{42})
}
