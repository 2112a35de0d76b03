package linktest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/wiretest"
	"github.com/sysalgo/sysalgo/shortener"
)

// TestLostReply checks that a write to an empty store succeeds, and is applied
// once, when its reply is lost. The store's driver dials through w.
func TestLostReply(t *testing.T, w *wiretest.Wire, store shortener.Store) {
	const url = "https://example.com/lost"
	ctx, links := t.Context(), newShortener(t, store)
	w.LoseReply(url, nil)
	link, err := links.Shorten(ctx, shortener.Request{URL: url})
	require.NoError(t, err)
	require.True(t, w.Lost())

	w.LoseReply(url, nil)
	require.NoError(t, links.Revoke(ctx, link.Code))
	require.True(t, w.Lost())

	var kept []shortener.Link
	for r, err := range store.All(ctx) {
		require.NoError(t, err)
		require.True(t, r.Revoked)
		kept = append(kept, r.Link)
	}
	require.Equal(t, []shortener.Link{link}, kept)
}

// TestOneTrip checks that making a link and resolving it are one request each,
// once the store's one connection, dialled through w, has been used for both.
func TestOneTrip(t *testing.T, w *wiretest.Wire, store shortener.Store) {
	ctx, links := t.Context(), newShortener(t, store)
	var link shortener.Link
	shorten := func() {
		var err error
		link, err = links.Shorten(ctx, shortener.Request{URL: "https://example.com/"})
		require.NoError(t, err)
	}
	resolve := func() {
		got, err := links.Resolve(ctx, link.Code)
		require.NoError(t, err)
		require.Equal(t, link, got)
	}
	shorten()
	resolve()
	require.Equal(t, 1, w.Trips(shorten))
	require.Equal(t, 1, w.Trips(resolve))
}

func newShortener(t *testing.T, store shortener.Store) *shortener.Shortener {
	links, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.example"})
	require.NoError(t, err)
	return links
}
