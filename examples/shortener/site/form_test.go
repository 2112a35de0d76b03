package site

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/shortener"
)

// oneAMinute returns the client of a server that lets it make one link a minute.
func oneAMinute(t *testing.T, store shortener.Store) client {
	t.Helper()
	limiter, err := ratelimit.NewKeyed(10, ratelimit.Limit{Count: 1, Per: time.Minute})
	require.NoError(t, err)
	links, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt", CreateLimiter: limiter})
	require.NoError(t, err)
	s, err := newSite(links, store, Options{Token: testToken}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return clientOf(s)
}

func codesIn(t *testing.T, store shortener.Store) (codes []string) {
	t.Helper()
	for record, err := range store.All(t.Context()) {
		require.NoError(t, err)
		codes = append(codes, record.Code)
	}
	return codes
}

func TestAFormSentTwiceMakesOneLink(t *testing.T) {
	for _, alias := range []string{"", "menu"} {
		store := shortener.NewMemoryStore()
		servers := []client{oneAMinute(t, store), oneAMinute(t, store)}
		nonce := captures(servers[0]("GET /", "").Body.String(), `name="nonce" value="(\w+)"`)[0]
		day := time.Now().AddDate(1, 0, 0).Format(time.DateOnly)
		var locations [8]string
		var wg sync.WaitGroup
		for i := range locations {
			wg.Go(func() {
				w := servers[i%2].post("nonce", nonce, "url", " https://bücher.example/ä b", "alias", alias, "expires", day)
				locations[i] = w.Header().Get("Location")
			})
		}
		wg.Wait()
		codes := codesIn(t, store)
		require.Len(t, codes, 1)
		for _, location := range locations {
			require.Equal(t, "?code="+codes[0], location)
		}
	}
}

func TestAPostWithNoNonceIsToldThatItsAliasIsTaken(t *testing.T) {
	send := newClient(t, "https://sho.rt", Options{})
	require.Equal(t, http.StatusSeeOther, send.post("url", "https://example.com/", "alias", "x").Code)
	requirePage(t, send.post("url", "https://example.com/", "alias", "x"), http.StatusConflict, "alias is taken")
}

func TestOtherFormsMakeOtherLinks(t *testing.T) {
	store := shortener.NewMemoryStore()
	send := clientOf(siteOn(t, store, "https://sho.rt", Options{}))
	send.post("nonce", "a", "url", "https://example.com/")
	first := codesIn(t, store)[0]
	require.Regexp(t, `^[0-9A-Za-z]{7}$`, first)
	send.post("nonce", "a", "url", "https://example.com/after-going-back")
	send.post("nonce", "b", "url", "https://example.com/")
	send.post("url", "https://example.com/")
	send.post("url", "https://example.com/")
	require.Len(t, codesIn(t, store), 5)

	// The form's code now holds a link to elsewhere, as it might by chance.
	send.post("action", "edit", "code", first, "url", "https://example.org/")
	require.Equal(t, http.StatusSeeOther, send.post("nonce", "a", "url", "https://example.com/").Code)
	require.Len(t, codesIn(t, store), 6)
}

// An unsureStore applies writes, but confirms none.
type unsureStore struct{ *shortener.MemoryStore }

func (unsureStore) Swap(context.Context, uint64, shortener.Record) error { return errDown }

func TestAResentFormNeedsTheStoreToConfirm(t *testing.T) {
	store := shortener.NewMemoryStore()
	form := []string{"nonce", "a", "url", "https://example.com/"}
	require.Equal(t, http.StatusSeeOther, oneAMinute(t, store).post(form...).Code)
	require.Equal(t, http.StatusServiceUnavailable, oneAMinute(t, unsureStore{store}).post(form...).Code)
}

func TestARefusalKeepsWhatWasTyped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := oneAMinute(t, shortener.NewMemoryStore())
		const good = "https://example.com/"
		require.Equal(t, http.StatusSeeOther, send.post("url", good, "alias", "taken").Code)
		for _, c := range []struct {
			wait                         time.Duration
			url, alias, expires, problem string
			status                       int
		}{
			{18500 * time.Millisecond, good, "a", "2001-01-01", "wait 42 seconds", http.StatusTooManyRequests},
			{41 * time.Second, good, "a", "", "wait 1 second,", http.StatusTooManyRequests},
			{time.Minute, good + "other", "taken", "", "alias is taken", http.StatusConflict},
			{time.Minute, good, "taken", "2001-01-01", "alias is taken", http.StatusConflict},
			{0, "example.com", "a", "2001-01-01", "https://", http.StatusBadRequest},
			{0, good + strings.Repeat("é", shortener.MaxURLBytes), "a", "", "bytes", http.StatusBadRequest},
			{0, good, "a b", "", "alias", http.StatusBadRequest},
			{0, good, "a", "1999-12-31", "already over", http.StatusBadRequest},
			{0, good, "a", "9999-12-31", "200 years", http.StatusBadRequest},
			{0, good, "a", "1/2/2003", "not a date", http.StatusBadRequest},
		} {
			time.Sleep(c.wait)
			page := requirePage(t, send.post("nonce", "n", "url", c.url, "alias", c.alias, "expires", c.expires), c.status)
			require.Contains(t, captures(page, `<p role="alert">(.*)</p>`)[0], c.problem)
			require.Equal(t, []string{c.url, c.alias, c.expires}, captures(page, `name="(?:url|alias|expires)".* value="(.*)"`))
		}
		for _, typed := range []string{"", "htp://example.com"} {
			w := send.post("action", "edit", "code", "taken", "revision", "7", "url", typed, "expires", "2001-01-01")
			page := requirePage(t, w, http.StatusBadRequest, `name="revision" value="7"`)
			require.Equal(t, []string{typed, "2001-01-01"}, captures(page, `name="(?:url|expires)".* value="(.*)"`))
		}
	})
}

func TestAStaleFormUndoesNoEdit(t *testing.T) {
	const old, first = "https://example.com/old", "https://example.com/first"
	for name, typed := range map[string]string{"a second tab": "https://example.com/second", "after going Back": old} {
		send := newClient(t, "https://sho.rt", Options{})
		send.post("url", old, "alias", "x")
		save := func(page, target string) *httptest.ResponseRecorder {
			return send.post("action", "edit", "code", "x", "revision", captures(page, `name="revision" value="(\d+)"`)[0], "url", target)
		}
		stale := send("GET /?code=x", "").Body.String()
		for range 2 { // a double click
			require.Equal(t, "?code=x&saved", save(stale, first).Header().Get("Location"), name)
		}
		told := requirePage(t, save(stale, typed), http.StatusConflict, "nothing was saved", `href="`+first, `value="`+typed)
		require.Equal(t, first, send("GET /x", "").Header().Get("Location"), name)
		require.Equal(t, http.StatusSeeOther, save(told, typed).Code, name)
		require.Equal(t, typed, send("GET /x", "").Header().Get("Location"), name)
	}
}

func FuzzForm(f *testing.F) {
	f.Add("url=https://example.com/&alias=x&nonce=1&expires=2100-01-01", "q=localhost:8080/x.&after=")
	f.Add("action=edit&code=x&url=%3Cimg", "code=x&remove")
	f.Fuzz(func(t *testing.T, form, query string) {
		send := newClient(t, "https://sho.rt", Options{})
		send.post("url", "https://example.com/", "alias", "x")
		if w := send("POST /", form); w.Code != http.StatusSeeOther {
			require.Less(t, w.Code, http.StatusInternalServerError)
			require.NotContains(t, requirePage(t, w, w.Code), "<img")
		}
		values, _ := url.ParseQuery(query)
		w := send("GET /?"+values.Encode(), "")
		require.Less(t, w.Code, http.StatusInternalServerError)
		require.NotContains(t, requirePage(t, w, w.Code), "<img")
	})
}
