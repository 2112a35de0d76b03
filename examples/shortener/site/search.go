package site

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
	"github.com/sysalgo/sysalgo/trie"
)

const (
	pageLinks     = 25
	searchBatch   = 250
	searchTime    = 2 * time.Second // then the page offers to go on
	newestTimeout = 2 * time.Second
	listTimeout   = writeTimeout - 2*storeTimeout
	maxCellsShown = 10
)

// codeIn reads a pasted link as a redirect would, also if it names the server
// as this request does and not as the base URL does.
func (s *site) codeIn(r *http.Request, text string) string {
	if scheme, path, ok := strings.Cut(text, r.Host+"/"); ok && (scheme == "" || scheme == "http://" || scheme == "https://") {
		text = "/" + path
	}
	return httpapi.Code(s.links, text)
}

// inspect puts one link into v, with a form to edit it.
func (s *site) inspect(ctx context.Context, v *view, code string) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	record, err := s.links.Inspect(ctx, code)
	if err != nil {
		return err
	}
	link := s.rowOf(record)
	v.Link, v.Form = &link, form{Code: code, URL: record.URL, Revision: record.Revision}
	return nil
}

// listNewest puts the newest links into v, if the store gives them quickly. The form
// above them is of use either way.
func (s *site) listNewest(ctx context.Context, v *view) {
	ctx, cancel := context.WithTimeout(ctx, newestTimeout)
	defer cancel()
	_ = s.list(ctx, v, "") // the page offers to try again, which reports the failure
}

// list puts into v the links after the cursor that match its query. No store
// has an index of targets, so a search reads the list, for a bounded time.
func (s *site) list(ctx context.Context, v *view, after string) error {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	batch, matches := pageLinks, matcher(v.Query)
	if v.Query != "" {
		batch = searchBatch
	}
	list := &listing{Later: after != "", Next: after}
	for start := time.Now(); ; {
		records, next, err := s.links.List(ctx, "", list.Next, batch)
		if err != nil {
			return err
		}
		for _, record := range records {
			if matches(record.Link) {
				list.Rows = append(list.Rows, s.rowOf(record))
			}
		}
		list.Read, list.Next = list.Read+len(records), next
		if next == "" || len(list.Rows) >= pageLinks || time.Since(start) >= searchTime {
			v.List = list
			return nil
		}
	}
}

// matcher returns a test for links that have the text in their code or target,
// whatever its letter case and accents, and however either is encoded.
func matcher(text string) func(shortener.Link) bool {
	plain := func(s string) string { return trie.Fold(unescape(s, func(rune) bool { return true })) }
	text = plain(text)
	return func(l shortener.Link) bool {
		t := targetOf(l.URL)
		read := t.Site + t.Rest
		return slices.ContainsFunc([]string{l.Code, l.URL, read, strings.ReplaceAll(read, "+", " ")}, func(spelling string) bool {
			return strings.Contains(plain(spelling), text)
		})
	}
}

func (s *site) rowOf(record shortener.Record) row {
	summary := s.visits.of(record.Link)
	summary.Cells = summary.Cells[:min(len(summary.Cells), maxCellsShown)]
	return row{record, summary, s.links.ShortURL(record.Code), targetOf(record.URL), stateOf(record)}
}
