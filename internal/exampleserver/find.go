package exampleserver

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
)

const (
	pageLinks     = 25
	searchBatch   = 250
	searchTime    = 2 * time.Second // then the page offers to go on
	glanceTime    = 2 * time.Second
	listTimeout   = writeTimeout - 2*storeTimeout // Redis reads every link for each page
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
	v.Link, v.Form = &link, form{Code: code, URL: record.URL, Shown: record.URL}
	return nil
}

// glance puts the newest links into v, if the store gives them quickly. The form
// above them is of use either way.
func (s *site) glance(ctx context.Context, v *view) {
	ctx, cancel := context.WithTimeout(ctx, glanceTime)
	defer cancel()
	_ = s.list(ctx, v, "") // the page offers to try again, which reports the failure
}

// list puts into v the links after the cursor that match its query. No store
// has an index of targets, so a search reads the list, for a bounded time.
func (s *site) list(ctx context.Context, v *view, after string) error {
	if !v.CanList {
		if v.Query == "" {
			return nil
		}
		return s.inspect(ctx, v, v.Query)
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	batch, matches := pageLinks, matcher(ctx, v.Query)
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
// in any letter case, and whether or not it is encoded as they are.
func matcher(ctx context.Context, text string) func(shortener.Link) bool {
	typed, stored := strings.ToLower(text), strings.ToLower(asStored(ctx, text))
	return func(l shortener.Link) bool {
		target := strings.ToLower(l.URL)
		if strings.Contains(target, typed) || stored != "" && strings.Contains(target, stored) {
			return true
		}
		decoded, _ := url.PathUnescape(target)
		return strings.Contains(strings.ToLower(decoded), typed) || strings.Contains(strings.ToLower(l.Code), typed)
	}
}

func (s *site) rowOf(record shortener.Record) row {
	summary, _ := s.ledger.stats.Get(record.Code)
	summary.Cells = summary.Cells[:min(len(summary.Cells), maxCellsShown)]
	return row{record, summary, s.links.ShortURL(record.Code), stateOf(record)}
}
