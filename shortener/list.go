package shortener

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener/internal/cleanurl"
)

// maxPage is the most records that one List returns.
const maxPage = 1000

// List returns up to n of the owner's records, newest first, and never more than
// 1,000. It includes expired and revoked links. Links with no owner are listed
// under "". It takes one call to the store.
//
// For the first page, after is "". For each later page, pass the next that the last
// call returned; at the end, next is "". That value is safe in a URL, works on any
// server and never expires. A link that exists from the first page to the last is
// listed exactly once.
func (s *Shortener) List(ctx context.Context, owner, after string, n int) (page []Record, next string, err error) {
	if s.store == nil {
		return nil, "", errZeroShortener
	}
	from, err := parseCursor(after)
	if n < 1 {
		err = fmt.Errorf("a page of %d links is too short", n)
	}
	if err = cmp.Or(err, checkOwner(owner)); err != nil {
		return nil, "", invalid(err)
	}
	n = min(n, maxPage)
	// One record more shows whether there is another page.
	page, err = listWhere(ctx, s.store, owner, from, n+1, func(r Record) bool { return isCode(r.Code) })
	if len(page) > n {
		page, next = page[:n], cursor(page[n-1].Link)
	}
	return page, next, err
}

// listWhere is Store.List over the records that keep accepts.
func listWhere(ctx context.Context, store Store, owner string, after Link, n int, keep func(Record) bool) ([]Record, error) {
	var page []Record
	for {
		batch, err := store.List(ctx, owner, after, n)
		if err != nil {
			return nil, fmt.Errorf("shortener: listing links: %w", err)
		}
		page = slices.Grow(page, len(batch))
		for _, r := range batch {
			if after = r.Link; len(page) < n && keep(r) {
				page = append(page, r)
			}
		}
		if len(page) == n || len(batch) < n {
			return page, nil
		}
	}
}

// cursor returns text that marks l's place in a list.
func cursor(l Link) string { return fmt.Sprintf("%d.%s", l.Created.UnixMilli(), l.Code) }

// parseCursor returns a Link at the position that cursor wrote, or the zero Link for "".
func parseCursor(text string) (Link, error) {
	if text == "" {
		return Link{}, nil
	}
	digits, code, _ := strings.Cut(text, ".")
	ms, err := strconv.ParseUint(digits, 10, 63)
	l := Link{Code: code, Created: time.UnixMilli(int64(ms)).UTC()}
	if err != nil || l.Created.Year() > 9999 || !isCode(code) {
		return Link{}, fmt.Errorf("%s does not mark a page; start again from the first", cleanurl.Quote(text))
	}
	return l, nil
}
