package redisstore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/shortener"
)

// List returns the owner's first n records that follow after, newest first. It
// takes two round trips, or three for the owner "", and more if it meets entries
// whose records have gone.
//
// Links that were stored with no index are indexed first. If ctx ends before
// that is done, the next call goes on from there.
func (s *Store) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
	if n <= 0 || after.Code != "" && after.Created.UnixMilli() < 0 {
		return nil, nil
	}
	indexes := []string{s.indexKey(owner, "")}
	if owner == "" {
		if err := s.migrate(ctx); err != nil {
			return nil, fmt.Errorf("redisstore: indexing links: %w", err)
		}
		indexes = make([]string, unownedParts)
		for part := range indexes {
			indexes[part] = s.unownedKey(part)
		}
	}
	from := "+"
	if after.Code != "" && after.Created.UnixMilli() <= maxMillis {
		from = "(" + string(position(after))
	}
	var page []shortener.Record
	for count := min(n, pageSize); len(page) < n; count = min(2*count, pageSize) {
		entries, err := s.entries(ctx, indexes, from, count)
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

// entries returns the greatest count of the indexes' entries, starting at from.
func (s *Store) entries(ctx context.Context, indexes []string, from string, count int) (entries []string, err error) {
	pipe := s.client.Pipeline()
	parts := make([]*redis.StringSliceCmd, len(indexes))
	for i, index := range indexes {
		parts[i] = pipe.ZRangeArgs(ctx, redis.ZRangeArgs{Key: index, ByLex: true, Rev: true, Start: from, Stop: "-", Count: int64(count)})
	}
	_, err = pipe.Exec(ctx)
	for _, part := range parts {
		entries = append(entries, part.Val()...)
	}
	slices.Sort(entries)
	slices.Reverse(entries)
	return entries[:min(count, len(entries))], err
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
			return nil, fmt.Errorf("redisstore: the index of the owner %q: %w", owner, shortener.ErrCorrupt)
		}
		codes[i] = linkOf(entry)[timeSize:]
	}
	stale := make(map[string][]any)
	for i, get := range s.getAll(ctx, codes) {
		if len(page) == n {
			break
		}
		switch r, err := decodeReply(codes[i], get); {
		case err == nil && r.Owner == owner && r.Created.Equal(timeAt(entries[i], 0)):
			page = append(page, r)
		case err == nil || errors.Is(err, shortener.ErrNotFound):
			index := s.indexKey(owner, codes[i])
			stale[index] = append(stale[index], entries[i])
		default:
			return nil, err
		}
	}
	for index, entries := range stale {
		s.trim(ctx, index, entries...)
	}
	return page, nil
}
