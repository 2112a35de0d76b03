package shortener

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/shortener/internal/cleanurl"
)

const (
	blocklistGuess     = 100_000 // the filter starts at 1 MB, and grows from there
	blocklistErrorRate = 1e-12
	maxLineBytes       = 8 * MaxURLBytes // the rest of a longer line is skipped
)

// tableHeader matches a line such as "id,url,date". The URLs below it would be
// read with the other columns attached, and so would block nothing.
var tableHeader = regexp.MustCompile(`(?i)^"?url"?\s*[,;\t]|[,;\t]\s*"?url"?\s*([,;\t]|$)`)

// lastCellIsDate tells one row of a table from one URL that has a separator in it.
var lastCellIsDate = regexp.MustCompile(`[,;| ]\d+[-./]\d+[-./]\d+([ T][\d:.+Z-]*)?$`)

// quotedCell matches a quoted cell, up to its closing quote.
var quotedCell = regexp.MustCompile(`^"([^"]|"")*`)

// A Blocklist is a set of URLs that may not be shortened, such as a feed of
// phishing pages. It is a Bloom filter, of about 10 to 20 bytes for each URL.
// It finds every listed URL, and mistakes another for one once in 10^12 times.
//
// The letter case of the scheme and host makes no difference, nor does the
// fragment or a default port. The path and query must match exactly. To block a
// whole site, use [Config.BlockedHosts].
//
// Make one with [ReadBlocklist]. The zero Blocklist is empty. A Blocklist does
// not change, and goroutines may share it.
type Blocklist struct {
	noJSON
	urls *bloom.Growing
	size int
}

// ReadBlocklist reads one URL from each line of r, and holds only a line at a time. The
// text is UTF-8, or UTF-16 with a byte-order mark. It skips blank lines, comments that
// start with '#', and URLs that no [Shortener] accepts. It is an error if r has no http
// or https URL, or is a table with other columns. A file counts as a table if every URL
// has the same separator in it, such as a comma. If that character belongs to the URLs,
// put each in double quotes.
func ReadBlocklist(r io.Reader) (*Blocklist, error) {
	urls, err := bloom.NewGrowing(blocklistGuess, blocklistErrorRate)
	if err != nil {
		return nil, fmt.Errorf("shortener: %w", err)
	}
	b := &Blocklist{urls: urls}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(splitLines())
	var key []byte
	var firstRefusal error
	var hasWeb bool
	table := tableDetector{separators: []string{",", ";", "|", " "}}
	for lines.Scan() {
		row := cleanurl.Trim(lines.Text())
		line := urlIn(row)
		if line == "" {
			continue
		}
		u, err := cleanurl.Clean(line, anyScheme)
		if err != nil {
			if !hasWeb && tableHeader.Match(lines.Bytes()) {
				return nil, fmt.Errorf("shortener: the blocklist is a table with the columns %s; give only its URLs, one on each line", cleanurl.Quote(lines.Text()))
			}
			firstRefusal = cmp.Or(firstRefusal, err)
			continue
		}
		if strings.HasPrefix(u.Rest, "%20") {
			continue // a title, such as "Updated: 1 March"
		}
		if u.IsWeb() {
			hasWeb = true
			table.add(row)
		}
		if key = u.AppendKey(key[:0]); urls.Add(key) {
			b.size++
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, fmt.Errorf("shortener: reading the blocklist: %w", lines.Err())
	case !hasWeb:
		return nil, fmt.Errorf("shortener: the blocklist has no usable URL: %w", cmp.Or(firstRefusal, errors.New("no line starts with http:// or https://")))
	case len(table.separators) > 0 && (table.rows > 1 || lastCellIsDate.MatchString(table.last)):
		return nil, fmt.Errorf("shortener: every line of the blocklist has %q, as in %s, so it is a table; give only its URLs, or put each in double quotes",
			table.separators[0], cleanurl.Quote(table.last))
	case urls.Stats().Full:
		return nil, fmt.Errorf("shortener: the blocklist's %d URLs do not fit in memory", b.size)
	}
	return b, nil
}

// A tableDetector finds a table that has no header. A URL may have a comma, but
// in a real feed not every URL does.
type tableDetector struct {
	rows       int
	last       string
	separators []string // those that every row so far has
}

func (t *tableDetector) add(row string) {
	if !strings.HasPrefix(row, `"`) && !strings.ContainsAny(row, "\t#") { // or it is plain where the URL ends
		t.rows, t.last = t.rows+1, row
		t.separators = slices.DeleteFunc(t.separators, func(s string) bool { return !strings.Contains(row, s) })
	}
}

// splitLines returns a function that ends a line at CR or LF, and keeps only
// the start of a line that fills the buffer.
func splitLines() bufio.SplitFunc {
	var skipping bool
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		end := bytes.IndexAny(data, "\r\n")
		switch {
		case end >= 0:
			advance, line = end+1, data[:end]
		case len(data) == maxLineBytes || atEOF && len(data) > 0:
			advance, line = len(data), data
		default:
			return 0, nil, nil
		}
		if skipping {
			line = line[:0]
		}
		skipping = end < 0
		return advance, line, nil
	}
}

// urlIn returns a line's first cell, without a comment or fragment.
func urlIn(line string) string {
	line, _, _ = strings.Cut(line, "\t")
	if strings.HasPrefix(line, `"`) { // a spreadsheet quotes a URL that has a comma
		line = strings.ReplaceAll(quotedCell.FindString(line)[1:], `""`, `"`)
	}
	line, _, _ = strings.Cut(line, "#")
	return line
}

// anyScheme allows every scheme, because a Config may allow any.
func anyScheme(string) bool { return true }

// Len returns the number of distinct URLs in the list.
func (b *Blocklist) Len() int { return b.size }

// Contains reports whether url is listed. Use it to find links that were made
// before their URL was listed.
func (b *Blocklist) Contains(url string) bool {
	u, err := cleanurl.Clean(url, anyScheme)
	return err == nil && b.has(u)
}

func (b *Blocklist) has(u cleanurl.URL) bool {
	return b != nil && b.urls != nil && b.urls.Contains(u.AppendKey(nil))
}
