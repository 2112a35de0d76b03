package site

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

// listed follows a list from page to page, and returns the codes in it.
func listed(t *testing.T, send client, query string) (codes []string, pages int) {
	t.Helper()
	for next := []string{query}; len(next) > 0; pages++ {
		page := requirePage(t, send("GET /"+next[0], ""), http.StatusOK)
		codes = append(codes, captures(page, `<td class="code"><a href="\?code=(.*?)"`)...)
		next = captures(page, `rel="next" href="(.*?)"`)
	}
	return codes, pages
}

// A slowStore takes a second for each page.
type slowStore struct{ *shortener.MemoryStore }

func (s slowStore) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
	time.Sleep(time.Second)
	return s.MemoryStore.List(ctx, owner, after, n)
}

func TestListAndSearchMissNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := siteOn(t, slowStore{shortener.NewMemoryStore()}, "https://sho.rt", Options{})
		var all, rare []string
		for i := range 2*searchBatch + 10 {
			target := "https://example.com/"
			if i%200 == 0 {
				target += "a&b"
			}
			link, err := s.links.Shorten(t.Context(), shortener.Request{URL: target, Alias: fmt.Sprint("n", i)})
			require.NoError(t, err)
			if all = slices.Insert(all, 0, link.Code); i%200 == 0 {
				rare = slices.Insert(rare, 0, link.Code)
			}
			time.Sleep(time.Millisecond)
		}
		for query, want := range map[string]struct {
			codes []string
			pages int
		}{"": {all, 21}, "?q=EXAMPLE": {all, 3}, "?q=a%26b": {rare, 2}, "?q=absent": {nil, 2}} {
			codes, pages := listed(t, clientOf(s), query)
			require.Equal(t, want.codes, codes, query)
			require.Equal(t, want.pages, pages, query)
		}
		requirePage(t, clientOf(s)("GET /?after=junk", ""), http.StatusBadRequest)
	})
}

// A scanningStore needs longer for a page than a store is given for a link.
type scanningStore struct{ *shortener.MemoryStore }

func (s scanningStore) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
	select {
	case <-ctx.Done():
	case <-time.After(2 * storeTimeout):
	}
	return s.MemoryStore.List(ctx, owner, after, n)
}

func TestASlowListDoesNotHoldUpTheForm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := clientOf(siteOn(t, scanningStore{shortener.NewMemoryStore()}, "https://sho.rt", Options{}))
		send.post("url", "https://example.com/", "alias", "x")
		start := time.Now()
		requirePage(t, send("GET /", ""), http.StatusOK, `id="make"`, `href="?after="`)
		requirePage(t, send.post("url", "typo"), http.StatusBadRequest, `value="typo"`)
		require.Less(t, time.Since(start), storeTimeout)
		for _, query := range []string{"?after=", "?q=example"} {
			codes, _ := listed(t, send, query)
			require.Equal(t, []string{"x"}, codes, query)
		}
	})
}

func TestSearchByTarget(t *testing.T) {
	send := newClient(t, "https://sho.rt", Options{})
	send.post("alias", "books", "url", "https://bücher.example/Große Liste")
	send.post("alias", "Handbook", "url", "https://example.com/100%/books")
	send.post("alias", "x", "url", "https://www.münchen.de/?q=annual+report&lang=c%2B%2B")
	for text, want := range map[string][]string{
		"münchen.de":                         {"x"},
		"MU\u0308NCHEN":                      {"x"},
		"xn--mnchen-3ya":                     {"x"},
		"annual report":                      {"x"},
		"annual+report":                      {"x"},
		"annual%20report":                    {"x"},
		"c++":                                {"x"},
		"https://bücher.example/Große Liste": {"books"},
		"große":                              {"books"},
		"gro%C3%9Fe":                         {"books"},
		"https://example.com/100%/books":     {"Handbook"},
		"handb":                              {"Handbook"},
		"books":                              {"Handbook", "books"},
	} {
		codes, _ := listed(t, send, "?after=&q="+url.QueryEscape(text))
		require.ElementsMatch(t, want, codes, text)
	}
}

func TestLookingUpReadsAsARedirectDoes(t *testing.T) {
	send := newClient(t, "https://sho.rt/go", Options{})
	send.post("alias", "docs", "url", "https://example.com/")
	for _, text := range []string{
		"docs", " docs). ", "docs\u200b", "/go/docs", "sho.rt/go/docs#top", "<https://sho.rt/go/docs?at=u09>",
		"https://sho.rt/go/docs%E2%80%8B", "http://localhost:8080/docs,",
	} {
		for _, field := range []string{"q", "code"} {
			requirePage(t, send("GET /?"+field+"="+url.QueryEscape(text), ""), http.StatusOK, ">https://sho.rt/go/docs<", "Visits<dd>0")
		}
	}
	for _, text := range []string{"Docs", "https://other.example/docs", "docs/more"} {
		requirePage(t, send("GET /?code="+url.QueryEscape(text), ""), http.StatusNotFound, "no such link")
	}
}

func TestWithCommas(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 1000: "1,000", 12_005_060: "12,005,060"} {
		require.Equal(t, want, withCommas(n))
	}
}
