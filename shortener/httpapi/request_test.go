package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func TestTTLForms(t *testing.T) {
	for text, want := range map[string]time.Duration{
		`null`: 0, `""`: 0, `0`: 0, `90`: 90 * time.Second, `1.5`: 1500 * time.Millisecond,
		`1e-30`: 1, `-1`: -time.Second, `"1h30m"`: 90 * time.Minute,
	} {
		got, err := parseRequest([]byte(`{"ttl": ` + text + "}\r\n"))
		require.NoError(t, err, text)
		require.Equal(t, want, got.TTL, text)
	}
}

func TestBodyAsAnEditorSavesIt(t *testing.T) {
	api, _ := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
	w := send(api, "POST /api/links", "\ufeff{\r\n\"URL\": \"https://example.com/?a&b\"\r\n}\r\n")
	require.Contains(t, w.Body.String(), `"url":"https://example.com/?a&b"`)
}

func TestBadBodies(t *testing.T) {
	for body, want := range map[string]string{
		``:                       "the body is empty",
		`url=https://a.example`:  "invalid character",
		`{"url": 1}`:             "JSON number",
		`[]`:                     "JSON array",
		`{"tll": 5}`:             `unknown field "tll"`,
		`{"ttl": "7d"}`:          `ttl "7d"`,
		`{"ttl": 1e10}`:          "ttl 1e10",
		`{"ttl": true}`:          "ttl true",
		"{}\v":                   "more follows",
		`{} {}`:                  "more follows",
		"{\"url\": \"caf\xe9\"}": "UTF-8",
	} {
		_, err := parseRequest([]byte(body))
		require.ErrorContains(t, err, want, body)
	}
}

func FuzzParseRequest(f *testing.F) {
	f.Add([]byte(`{"url": "https://example.com/?a\u0026b", "alias": "x", "ttl": 1.5}`))
	f.Add([]byte(`{"ttl": "36h"}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		got, err := parseRequest(body)
		if change, changeErr := parseChange(body); changeErr == nil {
			require.NoError(t, err)
			require.Equal(t, shortener.Request{URL: change.URL, TTL: change.TTL}, got)
		}
		if err != nil {
			require.Equal(t, shortener.Request{}, got)
			return
		}
		require.True(t, json.Valid(bytes.TrimPrefix(body, []byte("\ufeff"))))
		plain, err := json.Marshal(map[string]string{"url": got.URL, "alias": got.Alias, "ttl": got.TTL.String()})
		require.NoError(t, err)
		again, err := parseRequest(plain)
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}

func TestBodyThatStalls(t *testing.T) {
	api, _ := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now()) // as when a ReadTimeout has run out
		api.ServeHTTP(w, r)
	}))
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, "POST /api/links HTTP/1.1\r\nHost: sho.rt\r\nContent-Length: 50\r\n\r\n{")
	require.NoError(t, err)
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	require.Contains(t, string(answer), "HTTP/1.1 408")
	require.NotContains(t, string(answer), "127.0.0.1")
}

func TestBodyThatBreaksOff(t *testing.T) {
	api, _ := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
	w := httptest.NewRecorder()
	api.ServeHTTP(w, httptest.NewRequest("PATCH", "/api/links/x", iotest.ErrReader(errors.New("read tcp 10.0.0.1:80: reset"))))
	requireProblem(t, w, http.StatusBadRequest, "did not arrive whole")
	require.NotContains(t, w.Body.String(), "10.0.0.1")
}
