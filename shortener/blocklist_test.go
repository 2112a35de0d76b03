package shortener

import (
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/shortener/internal/cleanurl"
)

func readBlocklist(tb testing.TB, text string) *Blocklist {
	tb.Helper()
	b, err := ReadBlocklist(strings.NewReader(text))
	require.NoError(tb, err)
	return b
}

func TestBlocklistSpellings(t *testing.T) {
	c := Config{Schemes: []string{"ftp"}, Blocklist: readBlocklist(t,
		"HTTP://Evil.example/Login?a=1#x\nhttps://bücher.example/é a\nhttps://root.example\nhttp://192.0.2.1:81/x\nftp://evil.example/f")}
	requireRules(t, c, asURL, "on the blocklist",
		"http://evil.example/Login?a=1", "hTTp://EVIL.example.:80/Login?a=1#y", "https://xn--bcher-kva.example/%C3%A9%20a",
		"https://root.example:443/", "https://root.example#top", "http://192.0.2.1:81/x", "ftp://evil.example/f")
	requireRules(t, c, asURL, "",
		"http://evil.example/login?a=1", "http://evil.example/Login", "https://evil.example/Login?a=1", "http://evil.example/",
		"https://root.example/a", "https://root.example:80/", "https://root.example//", "http://192.0.2.1/x", "http://192.0.2.18:1/x")
	requireRules(t, Config{Blocklist: new(Blocklist)}, asURL, "", page)
}

func TestBlocklistRefusesEditsAndChangesNoRedirect(t *testing.T) {
	store := NewMemoryStore()
	earlier := shorten(t, newShortener(t, store, Config{}), Request{URL: page})
	s := newShortener(t, store, Config{Blocklist: readBlocklist(t, page)})
	other := shorten(t, s, Request{URL: page + "2"})
	_, err := s.Update(t.Context(), other.Code, Change{URL: page})
	require.ErrorIs(t, err, ErrInvalid)
	requireResolves(t, s, earlier, other)
}

func TestBlocklistFilesAsPeopleSaveThem(t *testing.T) {
	const a, b = "https://a.example/é", "https://b.example/x,y"
	long := strings.Repeat("x", 3*maxLineBytes)
	for name, text := range map[string]string{
		"clean":            a + "\n" + b + "\n",
		"no last newline":  a + "\n" + b,
		"BOM and CRLF":     "\ufeff" + a + "\r\n" + b + "\r\n",
		"CR":               a + "\r" + b + "\r",
		"UTF-16":           must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b)),
		"spaces":           " \t" + a + " \n\n\u00a0\n<" + b + ">\t\n",
		"comments":         "# id,url,date\n  #" + page + "\n" + a + " # " + page + "\n" + b + "#top",
		"a title":          "Phishing pages\nUpdated: 1 March\nurl\n" + a + "\n" + b,
		"quotes":           a + "\n\"" + b + "\"\n",
		"quoted cells":     `"` + a + `","2026"` + "\n" + `"` + b + `";"2026"`,
		"a date after tab": a + "\t2026-03-01\n" + b + "\t2026-03-02",
		"repeats":          a + "\n" + b + "\n" + a,
		"refused URLs":     "example.com\nhttps://u:p@example.com/\n\x00\xff\n" + a + "\nhttp://\n" + b,
		"long lines":       page + long + "\n" + a + "#" + long + "\n" + long[:maxLineBytes] + page + "\n" + b + "\n" + long,
	} {
		list, err := ReadBlocklist(iotest.HalfReader(strings.NewReader(text)))
		require.NoError(t, err, name)
		require.Equal(t, 2, list.Len(), name)
		require.True(t, list.Contains(a) && list.Contains(b) && !list.Contains(page), name)
	}
}

func TestBadBlocklists(t *testing.T) {
	for text, cause := range map[string]string{
		"":                            "no usable URL",
		"# nothing today\n\n":         "no usable URL",
		"javascript:alert(1)":         "no usable URL",
		"evil.example\nbad.example":   `"evil.example" has no scheme`,
		"url,date\n" + page + ",2026": `columns "url,date"`,
		"Feed\nid;\"URL\"\n1;" + page: "is a table",
		page + ",2026-03-01\n":        `every line of the blocklist has ","`,
		page + " 1.3.2026 12:00":      "is a table",
		page + ";phish\n\"" + page + ";2\";x\n" + page + "#top;x\n" + page + "3;malware": `has ";"`,
		"date\turl\n2026-03-01\t" + page:                                                 "is a table",
	} {
		_, err := ReadBlocklist(strings.NewReader(text))
		require.ErrorContains(t, err, cause, text)
	}
	for _, text := range []string{page + ",2", page + ",2\n" + page + ";3", `"` + page + ",2\"\n\"" + page + `,3"`} {
		require.True(t, readBlocklist(t, text).Contains(page+",2"), text)
	}
	_, err := ReadBlocklist(io.MultiReader(strings.NewReader(page+"\n"), iotest.ErrReader(errDown)))
	require.ErrorIs(t, err, errDown)
}

func TestBlocklistOfRealURLs(t *testing.T) {
	urls := strings.Fields(string(dataset.Read(t, "urls/real.txt")))
	list := readBlocklist(t, strings.Join(urls, "\n"))
	for _, url := range urls {
		url, _, _ = strings.Cut(url, "#")
		if !list.Contains(url) || list.Contains(url+"?unlisted") {
			t.Fatal(url)
		}
	}
}

// A feed makes up a file of URLs as it is read.
type feed struct {
	next, end int
	line      []byte
	buf       [128]byte
}

const feedPrefix = "https://files.example.com/account/verify/login.php?session="

func (f *feed) Read(p []byte) (int, error) {
	if len(f.line) == 0 {
		if f.next == f.end {
			return 0, io.EOF
		}
		f.line = append(strconv.AppendInt(append(f.buf[:0], feedPrefix...), int64(f.next), 10), '\n')
		f.next++
	}
	n := copy(p, f.line)
	f.line = f.line[n:]
	return n, nil
}

func TestBlocklistGrows(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a very long list")
	}
	const n = blocklistGuess + 1000
	list := must(ReadBlocklist(&feed{end: n}))
	require.Equal(t, n, list.Len())
	for i := 0; i < 2*n; i += 97 {
		require.Equal(t, i < n, list.Contains(feedPrefix+strconv.Itoa(i)), i)
	}
	require.LessOrEqual(t, list.urls.Stats().ErrorRate, blocklistErrorRate)
}

func FuzzReadBlocklist(f *testing.F) {
	f.Add("\ufeff# feed\r\nhttp://a.example/x#y\r\n", "HTTP://B.example:80")
	f.Add("\"https://a.example/,\"\tx\rurl", "https://é.example/ a")
	f.Fuzz(func(t *testing.T, text, url string) {
		_, _ = ReadBlocklist(strings.NewReader(text))
		// Whatever surrounds it, a URL on a line of its own is listed.
		if u, err := cleanurl.Clean(url, cleanurl.IsWeb); err == nil {
			list := readBlocklist(t, page+"\n"+text+"\n"+u.Text+"\n"+text)
			require.True(t, list.Contains(url))
		}
	})
}

// BenchmarkReadBlocklist reports the filter's size, and all the memory that the
// Go runtime has had from the system.
func BenchmarkReadBlocklist(b *testing.B) {
	for _, n := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprintf("n=%d/impl=sysalgo", n), func(b *testing.B) {
			if testing.Short() && n > 1_000_000 {
				b.Skip("it takes many seconds")
			}
			var list *Blocklist
			for b.Loop() {
				list = must(ReadBlocklist(&feed{end: n}))
			}
			var mem runtime.MemStats
			runtime.ReadMemStats(&mem)
			b.ReportMetric(float64(list.urls.Stats().Bits)/8e6, "filter-MB")
			b.ReportMetric(float64(mem.Sys)/1e6, "runtime-MB")
		})
	}
}
