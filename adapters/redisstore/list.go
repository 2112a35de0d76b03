package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/shortener"
)

// List returns the owner's first n records that follow after, newest first. It
// takes two round trips, and more if it meets entries whose records have gone.
//
// Links with no owner have no index: it would be one key on one node, as large
// as the store. For the owner "", List reads every link, as [Store.All] does.
func (s *Store) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
	switch {
	case n <= 0 || after.Code != "" && after.Created.UnixMilli() < 0:
		return nil, nil
	case owner == "":
		return s.listUnowned(ctx, after, n)
	}
	from := "+"
	if after.Code != "" && after.Created.UnixMilli() <= maxMillis {
		from = "(" + string(position(after))
	}
	var page []shortener.Record
	for count := min(n, pageSize); len(page) < n; count = min(2*count, pageSize) {
		entries, err := s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
			Key: s.indexKey(owner), ByLex: true, Rev: true, Start: from, Stop: "-", Count: int64(count),
		}).Result()
		if err != nil {
			return nil, fmt.Errorf("redisstore: listing links: %w", err)
		}
		if page, err = s.appendListed(ctx, page, n, owner, entries); err != nil {
			return nil, err
		}
		if len(entries) < count {
			break
		}
		from = "(" + linkOf(entries[count-1])
	}
	return page, nil
}

// linkOf returns the position that an entry begins with.
func linkOf(entry string) string { return entry[:max(0, len(entry)-entryTail)] }

// appendListed appends the records that the owner's entries stand for, until
// the page has n.
func (s *Store) appendListed(ctx context.Context, page []shortener.Record, n int, owner string, entries []string) ([]shortener.Record, error) {
	entries = slices.CompactFunc(slices.Clone(entries), func(a, b string) bool { return linkOf(a) == linkOf(b) })
	codes := make([]string, len(entries))
	for i, entry := range entries {
		if len(entry) <= timeSize+entryTail {
			return nil, fmt.Errorf("redisstore: the index %q: %w", s.indexKey(owner), frame.ErrCorrupt)
		}
		codes[i] = linkOf(entry)[timeSize:]
	}
	var stale []any
	for i, get := range s.getAll(ctx, codes) {
		if len(page) == n {
			break
		}
		switch r, err := decodeReply(codes[i], get); {
		case err == nil && r.Owner == owner && r.Created.Equal(timeAt(entries[i], 0)):
			page = append(page, r)
		case err == nil || errors.Is(err, shortener.ErrNotFound):
			stale = append(stale, entries[i])
		default:
			return nil, err
		}
	}
	if len(stale) > 0 {
		s.trim(ctx, s.indexKey(owner), stale...)
	}
	return page, nil
}

// listUnowned holds no more than 2n records at a time.
func (s *Store) listUnowned(ctx context.Context, after shortener.Link, n int) ([]shortener.Record, error) {
	var page []shortener.Record
	cut := func() {
		slices.SortFunc(page, func(a, b shortener.Record) int { return newestFirst(a.Link, b.Link) })
		page = slices.CompactFunc(page, func(a, b shortener.Record) bool { return a.Code == b.Code }) // a scan may repeat itself
		page = page[:min(n, len(page))]
	}
	for r, err := range s.All(ctx) {
		if err != nil {
			return nil, err
		}
		if r.Owner == "" && (after.Code == "" || newestFirst(after, r.Link) < 0) {
			if page = append(page, r); len(page)/2 >= n {
				cut()
			}
		}
	}
	cut()
	return page, nil
}

func newestFirst(a, b shortener.Link) int {
	return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.Code, a.Code))
}
