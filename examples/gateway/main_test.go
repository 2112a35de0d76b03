package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// serve starts a gateway, and returns its URL and a function that stops it.
func serve(t *testing.T, args ...string) (url string, stop func()) {
	// No day may end during a test.
	zone := "UTC"
	if time.Now().UTC().Hour() == 23 {
		zone = "Etc/GMT-6"
	}
	ctx, cancel := context.WithCancel(t.Context())
	out, in := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- run(ctx, append([]string{"-addr", "127.0.0.1:0", "-zone", zone}, args...), in, io.Discard)
		in.Close()
	}()
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(<-done)
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "Serving on ")), func() {
		cancel()
		require.NoError(t, <-done)
	}
}

// get returns the status, the tokens left, the limit and the body.
func get(t *testing.T, url, apiKey, password string) string {
	r, _ := http.NewRequest("GET", url, nil)
	r.Header.Set("X-API-Key", apiKey)
	r.SetBasicAuth("Alice", password)
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return fmt.Sprintf("%d %s/%s %s", resp.StatusCode, resp.Header.Get("X-RateLimit-Remaining"), resp.Header.Get("X-RateLimit-Limit"),
		strings.TrimSpace(string(body)))
}

func TestPlansAndQuotaSurviveARestart(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	url, stop := serve(t, "-state", state, "-free", "2/h", "-paid-daily", "3")
	require.Equal(t, "200 1/2 hello from the backend", get(t, url, "", ""))
	require.Equal(t, "200 0/2 hello from the backend", get(t, url, "made up", ""))
	require.Equal(t, "429 0/2 Too Many Requests", get(t, url, "", ""))
	require.Equal(t, "200 2/3 hello from the backend", get(t, url, "demo", ""))
	stop()

	url, stop = serve(t, "-state", state, "-free", "3/h", "-paid-daily", "2")
	defer stop()
	require.Equal(t, "200 0/3 hello from the backend", get(t, url, "", ""))
	require.Equal(t, "200 0/2 hello from the backend", get(t, url, "demo", ""))
	require.Equal(t, "429 0/2 Too Many Requests", get(t, url, "demo", ""))
}

func TestLoginGuard(t *testing.T) {
	url, stop := serve(t, "-state", filepath.Join(t.TempDir(), "state"))
	defer stop()
	for range 10 {
		require.Equal(t, "200 4/5 welcome", get(t, url+"/login", "demo", "sesame"))
	}
	answers := make([]string, 100)
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() { answers[i] = get(t, url+"/login", "demo", "guess") })
	}
	wg.Wait()
	require.Equal(t, 5, strings.Count(strings.Join(answers, "\n"), "wrong password"))
	require.Equal(t, "429 0/5 Too Many Requests", get(t, url+"/login", "demo", "sesame"))
}

func TestLoginWithoutANameIsRefundedToo(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer backend.Close()
	url, stop := serve(t, "-state", filepath.Join(t.TempDir(), "state"), "-backend", backend.URL, "-logins", "1/h")
	defer stop()
	for range 2 {
		r, _ := http.NewRequest("GET", url+"/login", nil)
		resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		require.Equal(t, http.StatusOK, resp.StatusCode)
	}
}

func TestBadFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("notes", []byte("not a state file"), 0o600))
	for args, want := range map[string]string{
		"-free 5/fortnight":    `-free: ratelimit: limit "5/fortnight"`,
		"-logins 5":            "-logins",
		"-paid-daily -1":       "-paid-daily: ratelimit: count -1",
		"-zone Nowhere":        "-zone",
		"-backend example":     `-backend "example"`,
		"-state notes":         "notes: ratelimit: damaged data",
		"-state missing/state": "missing",
		"file":                 `"file"`,
	} {
		require.ErrorContains(t, run(t.Context(), strings.Fields("-addr 127.0.0.1:0 "+args), io.Discard, io.Discard), want)
	}
	notes, err := os.ReadFile("notes")
	require.NoError(t, err)
	require.Equal(t, "not a state file", string(notes))
}
