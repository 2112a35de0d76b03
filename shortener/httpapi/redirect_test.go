package httpapi

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func TestRefused(t *testing.T) {
	_, plain := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
	require.Equal(t, "there is no such link\n", send(plain, "GET /x", "").Body.String())

	_, own := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{
		Refused: func(w http.ResponseWriter, r *http.Request, status int, message string) {
			fmt.Fprintln(w, r.Method, status, message)
		},
	})
	require.Equal(t, "GET 404 there is no such link\n", send(own, "GET /x", "").Body.String())
	require.Equal(t, "PUT 405 use GET or HEAD\n", send(own, "PUT /x", "").Body.String())
}

func TestCode(t *testing.T) {
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "http://localhost:8080/go"})
	require.NoError(t, err)
	for _, text := range []string{
		"ab", " ab.\n", "/ab", "/go/ab/", "a%62", "ab\u200b", "<http://localhost:8080/go/ab>",
		"https://LOCALHOST:8080/go/ab?from=https://example.com/#top", "localhost:8080/go/ab).",
	} {
		require.Equal(t, "ab", Code(s, text), text)
	}
	for _, text := range []string{"https://example.com/go/ab", "example.com/ab", "//example.com/ab", "http://ab", "mailto:ab", "ab%"} {
		require.NotRegexp(t, `^[\w-]+$`, Code(s, text))
	}
}

func TestBaseWithoutItsLastSlash(t *testing.T) {
	api, redirects := handlers(t, shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://example.org/go"}, Config{})
	w := send(redirects, "GET /go?q=a+b", "")
	require.Equal(t, http.StatusFound, w.Code)
	require.Equal(t, "/go/?q=a+b", w.Header().Get("Location"))

	// A proxy that strips the prefix turns /go/go into /go.
	create(t, api, `{"url": "https://go.dev/", "alias": "go"}`)
	require.Equal(t, "https://go.dev/", send(redirects, "GET /go", "").Header().Get("Location"))
}
