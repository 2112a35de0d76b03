package redisstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/records"
	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/shortener"
)

// pageSize is about how many keys one request of All or List looks at.
const pageSize = 500

// globQuoter makes text stand for itself in the pattern of a SCAN.
var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// All yields the records in any order, some perhaps twice. It scans every key
// of every primary, a page at a time. It reports damaged values after the rest.
//
// A scan can miss keys if a server restarts or fails over, or if slots move. All then
// ends with an error, and should be run again. It detects this with INFO and CLUSTER
// NODES, which the client's user must be allowed to call.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return records.All(func(yield func(shortener.Record, error) bool) {
		err := s.scan(ctx, nil, func(_ string, _ uint64, codes []string) error {
			for i, get := range s.getAll(ctx, codes) {
				// A key may have been dropped since the scan.
				if r, err := decodeReply(codes[i], get); !errors.Is(err, shortener.ErrNotFound) && !yield(r, err) {
					return errStopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(shortener.Record{}, fmt.Errorf("redisstore: listing links: %w", err))
		}
	})
}

var errStopped = errors.New("the loop has ended")

// scan calls page with each page of codes, and with the cursor that follows it,
// which is 0 after a primary's last. It starts from the cursors that are given.
func (s *Store) scan(ctx context.Context, cursors map[string]string, page func(primary string, cursor uint64, codes []string) error) error {
	before, err := s.primaries(ctx)
	if err != nil {
		return err
	}
	for primary, node := range before {
		cursor, err := strconv.ParseUint(cursors[primary], 10, 64)
		for first := err != nil; first || cursor != 0; first = false {
			var codes []string
			if codes, cursor, err = s.codes(ctx, node, cursor); err == nil {
				err = page(primary, cursor, codes)
			}
			if err != nil {
				return err
			}
		}
	}
	after, err := s.primaries(ctx)
	if err == nil && !maps.EqualFunc(before, after, func(_, _ *redis.Client) bool { return true }) {
		err = errors.New("a server restarted or slots moved meanwhile, so some may be missing")
	}
	return err
}

// codes takes one step of a node's scan.
func (s *Store) codes(ctx context.Context, node *redis.Client, cursor uint64) (codes []string, next uint64, err error) {
	keys, next, err := node.Scan(ctx, cursor, globQuoter.Replace(s.prefix)+"*", pageSize).Result()
	for _, key := range keys {
		// The counter and the indexes match the pattern too, as do the keys under a longer prefix.
		if code := key[len(s.prefix):]; !strings.ContainsAny(code, ":#") {
			codes = append(codes, code)
		}
	}
	return codes, next, err
}

// primaries returns a client for each primary, by its identity.
func (s *Store) primaries(ctx context.Context) (map[string]*redis.Client, error) {
	var mu sync.Mutex
	nodes := make(map[string]*redis.Client)
	add := func(ctx context.Context, node *redis.Client) error {
		id, err := identity(ctx, node)
		mu.Lock()
		defer mu.Unlock()
		nodes[id] = node
		return err
	}
	if cluster, ok := s.client.(*redis.ClusterClient); ok {
		return nodes, cluster.ForEachMaster(ctx, add)
	}
	return nodes, add(ctx, s.client.(*redis.Client)) // New admits no third kind
}

// identity returns a name that changes when a server restarts or its slots
// change. It fails while one of them is moving.
func identity(ctx context.Context, node *redis.Client) (string, error) {
	info, err := node.Info(ctx, "server").Result()
	id := redisclient.Field(info, "run_id")
	if err != nil || !strings.Contains(info, "_mode:cluster") {
		return id, err
	}
	table, err := node.ClusterNodes(ctx).Result()
	self, _ := redisclient.Nodes(table)
	if id += " " + strings.Join(self.Slots, " "); strings.Contains(id, "[") {
		return "", fmt.Errorf("slots are moving to or from %s", node.Options().Addr)
	}
	return id, err
}
