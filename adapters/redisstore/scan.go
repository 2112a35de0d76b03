package redisstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/shortener"
)

// pageSize is about how many keys one request of All looks at.
const pageSize = 500

// globQuoter makes text stand for itself in the pattern of a SCAN.
var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// All yields the records in any order, some perhaps twice. It scans every key
// of every primary, a page at a time.
//
// A scan can miss keys if a server restarts or fails over, or if slots move.
// All then ends with an error, and should be run again. It tells from INFO and
// CLUSTER NODES, which the client's user must be allowed to call.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		if err := s.scan(ctx, yield); err != nil {
			yield(shortener.Record{}, err)
		}
	}
}

func (s *Store) scan(ctx context.Context, yield func(shortener.Record, error) bool) error {
	before, err := s.primaries(ctx)
	if err != nil {
		return fmt.Errorf("redisstore: listing links: %w", err)
	}
	for _, node := range before {
		for cursor, first := uint64(0), true; first || cursor != 0; first = false {
			var page []shortener.Record
			if page, cursor, err = s.page(ctx, node, cursor); err != nil {
				return err
			}
			for _, r := range page {
				if !yield(r, nil) {
					return nil
				}
			}
		}
	}
	after, err := s.primaries(ctx)
	if err != nil {
		return fmt.Errorf("redisstore: listing links: %w", err)
	}
	if !maps.EqualFunc(before, after, func(_, _ *redis.Client) bool { return true }) {
		return errors.New("redisstore: a server restarted or slots moved while links were listed, so some may be missing")
	}
	return nil
}

// page takes one step of a node's scan and reads the links that it finds.
func (s *Store) page(ctx context.Context, node *redis.Client, cursor uint64) (page []shortener.Record, next uint64, err error) {
	keys, next, err := node.Scan(ctx, cursor, globQuoter.Replace(s.prefix)+"*", pageSize).Result()
	if err != nil {
		return nil, 0, fmt.Errorf("redisstore: listing links: %w", err)
	}
	pipe := s.client.Pipeline()
	gets := make(map[string]*redis.StringCmd, len(keys))
	for _, key := range keys {
		// The counter matches the pattern too, as do the keys under a longer prefix.
		if code := key[len(s.prefix):]; !strings.ContainsAny(code, ":#") {
			gets[code] = pipe.Get(ctx, key)
		}
	}
	_, _ = pipe.Exec(ctx) // each command holds its own error
	for code, get := range gets {
		value, err := get.Result()
		if errors.Is(err, redis.Nil) {
			continue // dropped since the scan
		}
		if err != nil {
			return nil, 0, fmt.Errorf("redisstore: reading %q: %w", code, err)
		}
		r, err := decode(code, value)
		if err != nil {
			return nil, 0, err
		}
		page = append(page, r)
	}
	return page, next, nil
}

// primaries returns a client for each primary. Its key in the map changes when
// the server restarts or its slots change.
func (s *Store) primaries(ctx context.Context) (map[string]*redis.Client, error) {
	cluster, ok := s.client.(*redis.ClusterClient)
	if !ok {
		node := s.client.(*redis.Client) // New admits no third kind
		id, err := runID(ctx, node)
		return map[string]*redis.Client{id: node}, err
	}
	var mu sync.Mutex
	nodes := make(map[string]*redis.Client)
	err := cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		id, err := runID(ctx, node)
		if err != nil {
			return err
		}
		slots, err := ownSlots(ctx, node)
		mu.Lock()
		defer mu.Unlock()
		nodes[id+" "+slots] = node
		return err
	})
	return nodes, err
}

// runID returns the random name that a server takes each time it starts.
func runID(ctx context.Context, node *redis.Client) (string, error) {
	info, err := node.Info(ctx, "server").Result()
	_, rest, _ := strings.Cut(info, "run_id:")
	id, _, _ := strings.Cut(rest, "\r")
	return id, err
}

// ownSlots returns the slots that a node serves, or an error if one is moving.
func ownSlots(ctx context.Context, node *redis.Client) (string, error) {
	const flagsField, firstSlotField = 2, 8
	table, err := node.ClusterNodes(ctx).Result()
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < firstSlotField || !strings.Contains(fields[flagsField], "myself") {
			continue
		}
		slots := strings.Join(fields[firstSlotField:], " ")
		if strings.Contains(slots, "[") {
			return "", fmt.Errorf("slots are moving to or from %s", node.Options().Addr)
		}
		return slots, nil
	}
	return "", err
}
