package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const writers = 32

// TestMain lets the test binary stand in for the program, so that it can be killed.
func TestMain(m *testing.M) {
	if os.Getenv("SHORTENER_TEST_CHILD") != "" {
		main()
		return
	}
	m.Run()
}

type process struct {
	*exec.Cmd
	url       string
	token     string          // sent with each request
	transport *http.Transport // follows no redirect, so the links' URLs are never dialled
}

func start(t *testing.T, db string, args ...string) process {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts a process")
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], append([]string{"-addr", "127.0.0.1:0", "-db", db}, args...)...)
	cmd.Env = append(os.Environ(), "SHORTENER_TEST_CHILD=1", "SHORTENER_TOKEN=")
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var greeting string
	for lines := bufio.NewReader(stdout); !strings.Contains(greeting, "curl"); {
		line, err := lines.ReadString('\n')
		require.NoError(t, err)
		greeting += line
	}
	signIn := regexp.MustCompile(`(http://\S+)/\?token=(\w+)`).FindStringSubmatch(greeting)
	require.NotNil(t, signIn, greeting)
	return process{cmd, signIn[1], signIn[2], &http.Transport{MaxIdleConnsPerHost: writers}}
}

func (p process) send(method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequest(method, p.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if p.token != "" {
		request.Header.Set("Authorization", "Bearer "+p.token)
	}
	return p.transport.RoundTrip(request)
}

func (p process) shorten(url string) (code string, status int, err error) {
	body, err := json.Marshal(map[string]string{"url": url})
	if err != nil {
		return "", 0, err
	}
	response, err := p.send(http.MethodPost, "/api/links", body)
	if err != nil {
		return "", 0, err
	}
	defer response.Body.Close()
	var link struct{ Code string }
	err = json.NewDecoder(response.Body).Decode(&link)
	return link.Code, response.StatusCode, err
}

// encodeOnce is what a redirect should make of a URL with an ASCII host.
func encodeOnce(url string) string {
	var b strings.Builder
	for _, c := range []byte(url) {
		if c > '~' || c == ' ' {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// surviveKills sends the URLs to a server with no settings, which is killed
// half-way, and again once all are in. A stranger must then be able to follow
// every link that was acknowledged, and to do nothing else.
func surviveKills(t *testing.T, urls []string) {
	db := filepath.Join(t.TempDir(), "links.db")
	codes := make([]string, len(urls))
	var acknowledged atomic.Int64
	for _, killAt := range []int{len(urls) / 2, len(urls)} {
		server := start(t, db)
		var wg sync.WaitGroup
		for w := range writers {
			wg.Go(func() {
				for i := w; i < len(urls); i += writers {
					if codes[i] != "" {
						continue
					}
					code, status, err := server.shorten(urls[i])
					if err != nil {
						return
					}
					if status != http.StatusCreated {
						t.Errorf("%s: status %d", urls[i], status)
						return
					}
					if codes[i] = code; acknowledged.Add(1) == int64(killAt) {
						_ = server.Process.Kill()
					}
				}
			})
		}
		wg.Wait()
		require.GreaterOrEqual(t, acknowledged.Load(), int64(killAt))
		require.Error(t, server.Wait())
	}

	stranger := start(t, db)
	stranger.token = ""
	for _, request := range []string{"GET /", "POST /", "GET /api/links", "POST /api/links", "DELETE /api/links/" + codes[0], "GET /api/backup"} {
		method, path, _ := strings.Cut(request, " ")
		response, err := stranger.send(method, path, nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusUnauthorized, response.StatusCode, request)
	}
	for i, code := range codes {
		response, err := stranger.send(http.MethodGet, "/"+code, nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusFound, response.StatusCode)
		require.Equal(t, encodeOnce(urls[i]), response.Header.Get("Location"))
	}
}

func TestKilledUnderLoad(t *testing.T) {
	urls := make([]string, 500)
	for i := range urls {
		urls[i] = fmt.Sprintf("https://example.com//straße/%d?a+b%%20c%%#d e", i)
	}
	surviveKills(t, urls)
}

func TestKilledUnderLoadOfRealURLs(t *testing.T) {
	data := os.Getenv("SYSALGO_DATA")
	if data == "" {
		t.Skip("set SYSALGO_DATA to a folder that holds urls/real.txt")
	}
	urls, err := os.ReadFile(filepath.Join(data, "urls", "real.txt"))
	require.NoError(t, err)
	surviveKills(t, strings.Split(strings.TrimSpace(string(urls)), "\n"))
}

func TestRateLockAndShutdown(t *testing.T) {
	db := filepath.Join(t.TempDir(), "links.db")
	server := start(t, db, "-rate", "1")
	for _, want := range []int{http.StatusCreated, http.StatusTooManyRequests} {
		_, status, err := server.shorten("https://example.com")
		require.NoError(t, err)
		require.Equal(t, want, status)
	}

	err := run(t.Context(), []string{"-addr", "127.0.0.1:0", "-db", db}, io.Discard, io.Discard)
	require.ErrorContains(t, err, "another process")

	if runtime.GOOS != "windows" { // which cannot send an interrupt
		require.NoError(t, server.Process.Signal(os.Interrupt))
		require.NoError(t, server.Wait())
	}
}

func TestVisitsOutlastARestart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it cannot send an interrupt")
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // or under nohup the server would ignore it too
	defer signal.Reset(syscall.SIGHUP)
	db, code := filepath.Join(t.TempDir(), "links.db"), ""
	for i, stop := range []os.Signal{syscall.SIGHUP, syscall.SIGTERM, os.Interrupt} {
		server := start(t, db)
		if code == "" {
			code, _, _ = server.shorten("https://example.com")
		}
		var page []byte
		for _, path := range []string{"/" + code, "/?code=" + code} { // on one connection, so in that order
			response, err := server.send(http.MethodGet, path, nil)
			require.NoError(t, err)
			page, err = io.ReadAll(response.Body)
			require.NoError(t, errors.Join(err, response.Body.Close()))
		}
		require.Contains(t, string(page), fmt.Sprint("Visits<dd>", i+1))
		require.Contains(t, string(page), "addresses<dd>1")
		require.NoError(t, server.Process.Signal(stop))
		require.NoError(t, server.Wait())
		require.FileExists(t, db+".visits")
	}
}

func TestItsOwnAddressIsRefusedBehindAProxy(t *testing.T) {
	server := start(t, filepath.Join(t.TempDir(), "links.db"), "-base-url", "https://sho.rt")
	for _, own := range []string{"https://sho.rt", server.url, strings.Replace(server.url, "127.0.0.1", "localhost", 1)} {
		_, status, err := server.shorten(own + "/abc")
		require.NoError(t, err)
		require.Equal(t, http.StatusBadRequest, status, own)
	}
}

func TestBackupAndRestore(t *testing.T) {
	server := start(t, filepath.Join(t.TempDir(), "links.db"))
	code, _, err := server.shorten("https://example.com/kept")
	require.NoError(t, err)
	response, err := server.send(http.MethodGet, "/api/backup", nil)
	require.NoError(t, err)
	defer response.Body.Close()
	backup, err := io.ReadAll(response.Body)
	require.NoError(t, err)

	restored := filepath.Join(t.TempDir(), "links.db")
	require.NoError(t, os.WriteFile(restored, backup, 0o600))
	response, err = start(t, restored).send(http.MethodGet, "/"+code, nil)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, "https://example.com/kept", response.Header.Get("Location"))
}

// startAndStop runs the server for no time, and returns what it printed.
func startAndStop(t *testing.T, db string, args ...string) (string, error) {
	t.Setenv("SHORTENER_TOKEN", "")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	var output strings.Builder
	err := run(stopped, append([]string{"-addr", "127.0.0.1:0", "-db", db}, args...), &output, &output)
	return output.String(), err
}

func TestALostDatabaseIsRefused(t *testing.T) {
	db := filepath.Join(t.TempDir(), "links.db")
	_, err := startAndStop(t, db)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(db+".visits", nil, 0o600))
	require.NoError(t, os.Remove(db))
	_, err = startAndStop(t, db)
	require.ErrorContains(t, err, "Restore "+db+" from a backup, or delete "+db+".visits")
	require.NoFileExists(t, db)

	require.NoError(t, os.Remove(db+".visits"))
	_, err = startAndStop(t, db)
	require.NoError(t, err)
}

func TestOnlyADrawnTokenIsKeptAndPrinted(t *testing.T) {
	db := filepath.Join(t.TempDir(), "links.db")
	output, err := startAndStop(t, db, "-token", "sixteen-letters!")
	require.NoError(t, err)
	require.NotContains(t, output, "sixteen")
	require.NoFileExists(t, db+".token")
	for range 2 {
		output, err = startAndStop(t, db)
		require.NoError(t, err)
		token, err := os.ReadFile(db + ".token")
		require.NoError(t, err)
		require.Contains(t, output, "/?token="+string(token))
	}
}

func TestBlocklist(t *testing.T) {
	db, feed := filepath.Join(t.TempDir(), "links.db"), filepath.Join(t.TempDir(), "feed.txt")
	_, err := startAndStop(t, db, "-blocklist", feed)
	require.ErrorContains(t, err, feed)
	require.NoError(t, os.WriteFile(feed, []byte("# abuse\r\nhttps://bad.example/login\r\n"), 0o600))
	server := start(t, db, "-blocklist", feed)
	for url, want := range map[string]int{"https://BAD.example/login": http.StatusBadRequest, "https://good.example/login": http.StatusCreated} {
		_, status, err := server.shorten(url)
		require.NoError(t, err)
		require.Equal(t, want, status, url)
	}
}

func TestHelp(t *testing.T) {
	var usage strings.Builder
	require.ErrorIs(t, run(t.Context(), []string{"-h"}, io.Discard, &usage), flag.ErrHelp)
	require.Contains(t, usage.String(), "-base-url")
}

func TestABadFlagIsReportedOnce(t *testing.T) {
	var stderr strings.Builder
	require.ErrorContains(t, run(t.Context(), []string{"-port", "1"}, io.Discard, &stderr), "-port; -h lists")
	require.Empty(t, stderr.String())
}
