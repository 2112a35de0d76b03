package main

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

const token = "a-token-for-these-tests-alone"

func TestMain(m *testing.M) {
	exampletest.ParseFlags()
	logging.Disable()
	engineTimeout = patience
	_ = os.Setenv("SHORTENER_TOKEN", token)
	_ = os.Setenv(keyVariable, "a key for these tests alone")
	m.Run()
}

// An instance is a running server.
type instance struct {
	t          *testing.T
	url, token string
	transport  *http.Transport // follows no redirect, so the links' URLs are never dialled
	stop       func()
}

func start(t *testing.T, args ...string) instance {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	r, w := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(ctx, append([]string{"-addr", "127.0.0.1:0"}, args...), w, io.Discard)
		w.CloseWithError(err)
		done <- err
	}()
	s := instance{t: t, token: token, transport: new(http.Transport)}
	s.stop = sync.OnceFunc(func() {
		s.transport.CloseIdleConnections()
		cancel()
		assert.NoError(t, <-done)
	})
	t.Cleanup(s.stop)
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	s.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
	go func() { _, _ = io.Copy(io.Discard, r) }() // until the server ends
	return s
}

// A reply holds the parts of a response that the tests look at.
type reply struct {
	status         int
	location, code string
}

func (s instance) send(method, path, body string) reply {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := s.transport.RoundTrip(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	var link struct{ Code string }
	if response.StatusCode == http.StatusCreated {
		require.NoError(s.t, json.NewDecoder(response.Body).Decode(&link))
	}
	return reply{response.StatusCode, response.Header.Get("Location"), link.Code}
}

// insist is send, repeated for as long as the server is unavailable. On a busy
// machine, an engine can miss the server's deadline or hold an election at any time.
func (s instance) insist(method, path, body string) reply {
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		if r := s.send(method, path, body); r.status != http.StatusServiceUnavailable || time.Now().After(deadline) {
			return r
		}
	}
}

func (s instance) post(url string) reply {
	return s.send(http.MethodPost, "/api/links", fmt.Sprintf(`{"url": %q}`, url))
}

// shorten makes n links, and returns their URLs by code.
func (s instance) shorten(n int) map[string]string {
	links := map[string]string{}
	for i := range n {
		url := fmt.Sprint("https://example.com/", i)
		r := s.insist(http.MethodPost, "/api/links", fmt.Sprintf(`{"url": %q}`, url))
		require.Equal(s.t, http.StatusCreated, r.status)
		links[r.code] = url
	}
	require.Len(s.t, links, n)
	return links
}

func (s instance) requireRedirects(links map[string]string) {
	for code, url := range links {
		require.Equal(s.t, reply{status: http.StatusFound, location: url}, s.insist(http.MethodGet, "/"+code, ""))
	}
}

func durableRedis(t *testing.T) *engine.Server { return engine.Redis(t, engine.DurableRedis()...) }

// startTwo starts two servers, and checks that each sees the other's writes at once.
func startTwo(t *testing.T, args ...string) (a, b instance) {
	a, b = start(t, args...), start(t, args...)
	a.requireRedirects(b.shorten(5))

	require.Equal(t, http.StatusNotFound, b.insist(http.MethodGet, "/docs", "").status)
	a.insist(http.MethodPost, "/api/links", `{"url": "https://go.dev/", "alias": "docs"}`)
	b.requireRedirects(map[string]string{"docs": "https://go.dev/"})
	require.Equal(t, http.StatusNoContent, a.insist(http.MethodDelete, "/api/links/docs", "").status)
	require.Equal(t, http.StatusGone, b.insist(http.MethodGet, "/docs", "").status)
	return a, b
}

func TestClusterNamedFirstByADeadNode(t *testing.T) {
	t.Parallel()
	dead := engine.Redis(t)
	dead.Kill()
	startTwo(t, "-store", dead.URL+","+engine.RedisCluster(t, engine.DurableRedis()...).Addrs[0])
}

func TestTokenAndBlocklist(t *testing.T) {
	t.Parallel()
	list := filepath.Join(t.TempDir(), "blocklist.txt")
	require.NoError(t, os.WriteFile(list, []byte("https://phishing.example/login\n"), 0o600))
	s := start(t, "-store", durableRedis(t).URL, "-blocklist", list)
	require.Equal(t, http.StatusBadRequest, s.post("https://phishing.example/login").status)
	links := s.shorten(1)

	s.token = ""
	require.Equal(t, http.StatusUnauthorized, s.post("https://go.dev/").status)
	require.Equal(t, http.StatusUnauthorized, s.send(http.MethodGet, "/api/links", "").status)
	s.requireRedirects(links)
}

func TestServersShareTheRate(t *testing.T) {
	t.Parallel()
	args := []string{"-store", durableRedis(t).URL, "-rate", "1"}
	a, b := start(t, args...), start(t, args...)
	require.Equal(t, http.StatusCreated, a.post("https://go.dev/").status)
	require.Equal(t, http.StatusTooManyRequests, b.post("https://go.dev/").status)
}

func TestZooKeeperOutage(t *testing.T) {
	t.Parallel()
	keeper := engine.ZooKeeper(t)
	counter := func() (next int) {
		conn, _, err := zk.Connect([]string{keeper.Addr}, time.Minute, zk.WithLogger(log.New(io.Discard, "", 0)))
		require.NoError(t, err)
		defer conn.Close()
		data, _, _ := conn.Get("/my/counter") // absent until the first lease
		next, _ = strconv.Atoi(string(data))
		return next
	}
	// A server does without a lease that is slow, and asks again later.
	awaitLease := func(s instance) {
		deadline := time.Now().Add(2 * time.Minute)
		for was := counter(); counter() <= was; time.Sleep(50 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "no range was leased")
			s.shorten(1)
		}
	}
	args := []string{"-store", durableRedis(t).URL, "-leaser", keeper.URL + "/my/counter"}
	a := start(t, args...)
	awaitLease(a)
	before := a.shorten(10)

	keeper.Kill()
	b := start(t, args...) // it has no range, and can get none
	b.requireRedirects(before)
	b.requireRedirects(a.shorten(10))
	a.requireRedirects(b.shorten(10))

	keeper.Restart()
	require.GreaterOrEqual(t, counter(), 1_000_000)
	awaitLease(b)
	a.requireRedirects(b.shorten(10))
}

func TestShards(t *testing.T) {
	t.Parallel()
	ctx, redis := t.Context(), durableRedis(t)
	first, second := []string{"-store", redis.URL}, []string{"-store", engine.Postgres(t).URL + "#east"}
	both := slices.Concat(first, second)
	refused := func(args []string) {
		t.Helper()
		err := run(ctx, append([]string{"-addr", "127.0.0.1:0"}, args...), io.Discard, io.Discard)
		require.ErrorIs(t, err, shortener.ErrMembers)
		require.ErrorContains(t, err, "-rebalance")
	}
	rebalance := func(args ...string) (moved int) {
		t.Helper()
		var out strings.Builder
		require.NoError(t, run(ctx, append(args, "-rebalance"), &out, io.Discard))
		_, err := fmt.Sscanf(out.String(), "Links moved: %d", &moved)
		require.NoError(t, err)
		return moved
	}

	s := start(t, first...)
	links := s.shorten(40)
	s.stop()

	refused(both)
	moved := rebalance(both...)
	require.Positive(t, moved)
	require.Less(t, moved, len(links))
	refused(first)
	s = start(t, slices.Concat(second, first)...)
	s.requireRedirects(links)

	redis.Kill()
	var mu sync.Mutex
	var wg sync.WaitGroup
	statuses := map[int]int{}
	for code := range links {
		wg.Go(func() { // together, since each failure waits for the driver's retries
			status := s.send(http.MethodGet, "/"+code, "").status
			mu.Lock()
			defer mu.Unlock()
			statuses[status]++
		})
	}
	wg.Wait()
	require.Equal(t, map[int]int{http.StatusFound: moved, http.StatusServiceUnavailable: len(links) - moved}, statuses)
	s.stop()
	redis.Restart()

	require.Equal(t, len(links)-moved, rebalance(append(second, "-drain", redis.URL)...))
	start(t, second...).requireRedirects(links)
}

func TestEngineThatLosesDataNeedsTheFlag(t *testing.T) {
	t.Parallel()
	durable := durableRedis(t).URL
	for setting, url := range map[string]string{
		"appendonly": engine.Redis(t).URL,
		"fsync":      engine.Postgres(t, "-c", "fsync=off").URL,
	} {
		for _, args := range [][]string{{"-store", url}, {"-store", durable, "-leaser", url}} {
			err := run(t.Context(), append(args, "-addr", "127.0.0.1:0"), io.Discard, io.Discard)
			require.ErrorIs(t, err, adapters.ErrNotDurable)
			require.ErrorContains(t, err, setting)
			require.ErrorContains(t, err, "-accept-data-loss")

			s := start(t, append(args, "-accept-data-loss")...)
			s.requireRedirects(s.shorten(1))
		}
	}
}

func TestAWriteWaitsForTheReplicasThatAreAskedFor(t *testing.T) {
	t.Parallel()
	alone := durableRedis(t).URL
	start(t, "-store", alone).shorten(1)
	require.Equal(t, http.StatusServiceUnavailable, start(t, "-store", alone, "-replicas", "1").post("https://example.com/").status)
}

func TestPasswordsStayOutOfErrors(t *testing.T) {
	t.Parallel()
	down := engine.Redis(t)
	down.Kill()
	var urls []string
	for _, scheme := range []string{"redis://", "postgres://", "mongodb://"} {
		for _, password := range []string{"QQ", "1/QQ", "1?QQ", "1#QQ", "1@QQ", "1:QQ", "1,QQ", "1 QQ", "[QQ]", "%QQ", "QQ%00"} {
			urls = append(urls, scheme+"me:"+password+"@"+down.Addr, scheme+"me:"+password+"@"+down.Addr+"/?no=option&ssl=perhaps",
				scheme+down.Addr+"/?master_name=main&password="+password)
		}
	}
	var wg sync.WaitGroup
	for _, url := range urls {
		wg.Go(func() { // together, since the drivers try again until the deadline
			ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
			defer cancel()
			var output strings.Builder
			if err := run(ctx, []string{"-store", url}, &output, &output); assert.Error(t, err) {
				assert.NotContains(t, output.String()+err.Error(), "QQ", url)
			}
		})
	}
	wg.Wait()
}

func TestBadFlags(t *testing.T) {
	t.Parallel()
	up, down := durableRedis(t), engine.Redis(t)
	down.Kill()
	for want, args := range map[string][]string{
		"-store is needed":        {},
		"-drain needs -rebalance": {"-store", up.URL, "-drain", up.URL},
		"needs a scheme":          {"-store", "me:secret@" + up.Addr},
		"write / ? #":             {"-store", "redis://me:secret#1@" + up.Addr},
		"links are kept in":       {"-store", "zk://me:secret@" + up.Addr},
		"a counter is kept in":    {"-store", up.URL, "-leaser", "mongodb://" + up.Addr},
		"invalid port":            {"-store", "redis://me:secret@127.0.0.1:port"},
		"nodes of a Cluster":      {"-store", up.URL + "," + up.Addr},
		"replicas lag":            {"-store", up.URL + "?master_name=main&replica_only=true&password=secret"},
		"belongs to no flag":      {"-store", up.URL, "postgres://me:secret@" + up.Addr},
		"two shards are named":    {"-store", up.URL, "-store", up.URL + "/"},
		"-store " + down.URL:      {"-store", "redis://me:secret@" + down.Addr},
		"-store postgres://":      {"-store", "postgres://me:secret@" + down.Addr + "/db"},
	} {
		err := run(t.Context(), append(args, "-addr", "127.0.0.1:0"), io.Discard, io.Discard)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "secret")
	}

	var help strings.Builder
	require.ErrorIs(t, run(t.Context(), []string{"-h"}, io.Discard, &help), flag.ErrHelp)
	require.Contains(t, help.String(), "-leaser URL")
}
