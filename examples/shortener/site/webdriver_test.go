//go:build browser

package site

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is long, for a loaded machine. A test that passes never uses it up.
const patience = time.Minute

// A browser is a Chromium, driven by the W3C WebDriver protocol.
type browser struct {
	t       *testing.T
	session string // its URL
}

type object = map[string]any

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
	return path
}

// startDriver returns the URL of a chromedriver, which listens on loopback.
func startDriver(t *testing.T) string {
	t.Helper()
	driver := exec.Command(program(t, "chromedriver"), "--port=0")
	stdout, err := driver.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, driver.Start())
	t.Cleanup(func() {
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})
	defer time.AfterFunc(patience, func() { _ = stdout.Close() }).Stop()
	started := regexp.MustCompile(`started successfully on port (\d+)`)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if m := started.FindStringSubmatch(lines.Text()); m != nil {
			go func() { _, _ = io.Copy(io.Discard, stdout) }()
			return "http://127.0.0.1:" + m[1]
		}
	}
	t.Fatal("chromedriver did not start")
	return ""
}

func startBrowser(t *testing.T, extraArgs ...string) *browser {
	t.Helper()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server", "--lang=en-US",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // or it will not start
	}
	options := object{"binary": program(t, "chromium"), "args": append(args, extraArgs...)}
	b := &browser{t, startDriver(t) + "/session"}
	b.session += "/" + call[struct{ SessionID string }](b, "POST", "", object{"capabilities": object{"alwaysMatch": object{
		"goog:chromeOptions": options,
		"goog:loggingPrefs":  object{"browser": "SEVERE"},
		"timeouts":           object{"implicit": patience.Milliseconds()},
	}}}).SessionID
	t.Cleanup(func() { call[any](b, "DELETE", "", nil) })
	return b
}

// call sends a command, and returns its value.
func call[T any](b *browser, method, path string, arguments object) T {
	b.t.Helper()
	var body bytes.Buffer
	if method == "POST" {
		require.NoError(b.t, json.NewEncoder(&body).Encode(arguments))
	}
	request, err := http.NewRequest(method, b.session+path, &body)
	require.NoError(b.t, err)
	response, err := (&http.Client{Timeout: 2 * patience}).Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	require.Equal(b.t, http.StatusOK, response.StatusCode, "%s %v: %s", path, arguments, text)
	var reply struct{ Value T }
	require.NoError(b.t, json.Unmarshal(text, &reply))
	return reply.Value
}

// evaluate returns the value of a JavaScript expression.
func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	return call[T](b, "POST", "/execute/sync", object{"script": "return " + expression, "args": []any{}})
}

func (b *browser) open(url string) { call[any](b, "POST", "/url", object{"url": url}) }

// element waits for a match of the CSS selector, and returns its path.
func (b *browser) element(selector string) string {
	b.t.Helper()
	found := call[map[string]string](b, "POST", "/element", object{"using": "css selector", "value": selector})
	return "/element/" + found["element-6066-11e4-a52e-4f735466cecf"]
}

func (b *browser) text(selector string) string {
	return call[string](b, "GET", b.element(selector)+"/text", nil)
}

func (b *browser) value(selector string) string {
	return call[string](b, "GET", b.element(selector)+"/property/value", nil)
}

func (b *browser) fill(selector, text string) {
	field := b.element(selector)
	call[any](b, "POST", field+"/clear", object{})
	call[any](b, "POST", field+"/value", object{"text": text})
}

func (b *browser) click(selector string) {
	call[any](b, "POST", b.element(selector)+"/click", object{})
}

// follow clicks, and waits for the page that comes of it.
func (b *browser) follow(selector string) {
	evaluate[any](b, `document.documentElement.classList.add("left")`)
	b.click(selector)
	b.element("html:not(.left)")
}

// back goes Back, and reports whether the page came from the back/forward cache.
func (b *browser) back() (cached bool) {
	call[any](b, "POST", "/back", object{})
	return evaluate[bool](b, `document.documentElement.classList.contains("left")`)
}

func (b *browser) devtools(command string, parameters object) {
	call[any](b, "POST", "/goog/cdp/execute", object{"cmd": command, "params": parameters})
}

func (b *browser) resize(width, height int, phone bool) {
	b.devtools("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone})
}

// photograph keeps a picture of the window, if the test is run with -artifacts.
func (b *browser) photograph(name string) {
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	png := call[[]byte](b, "GET", "/screenshot", nil)
	require.NoError(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), png, 0o600))
}
