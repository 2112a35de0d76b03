package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// WithReplicas returns a store of the same links whose writes and leases
// succeed only once n replicas have them, as Redis's WAIT tells. That takes no
// further round trip. If too few have answered within timeout, the write is an
// error, though it may last. Keep timeout below the client's ReadTimeout.
//
// A failover then loses nothing, provided that it promotes a replica that
// answered. Redis prefers the one that is furthest ahead, but does not promise
// it. Give each primary more than n replicas, or none can write after a failover.
func (s *Store) WithReplicas(n int, timeout time.Duration) (*Store, error) {
	if n < 1 || timeout < time.Millisecond {
		return nil, fmt.Errorf("redisstore: cannot wait %v for %d replicas: the least is 1ms for 1", timeout, n)
	}
	waiting := *s
	waiting.replicas, waiting.timeout = n, timeout
	return &waiting, nil
}

// A script is Lua source, and the name that Redis knows it by.
type script struct{ source, hash string }

func newScript(source string) script { return script{source, redis.NewScript(source).Hash()} }

// eval is write for a script whose keys are on one server.
func (s *Store) eval(ctx context.Context, sc script, keys []string, args ...any) *redis.Cmd {
	words := append(make([]any, 0, 3+len(keys)+len(args)), "evalsha", sc.hash, len(keys))
	for _, key := range keys {
		words = append(words, key)
	}
	words = append(words, args...)
	cmd := s.write(ctx, keys[0], words...)
	if redis.HasErrorPrefix(cmd.Err(), "NOSCRIPT") {
		cmd = s.write(ctx, keys[0], slices.Concat([]any{"eval", sc.source}, words[2:])...)
	}
	return cmd
}

// write sends a command that changes a key, and waits for the store's replicas.
func (s *Store) write(ctx context.Context, key string, words ...any) *redis.Cmd {
	if s.replicas == 0 {
		return s.client.Do(ctx, words...)
	}
	cluster, ok := s.client.(*redis.ClusterClient)
	if !ok {
		return s.writeAndWait(ctx, s.client.Pipeline(), words)
	}
	// WAIT speaks of its own connection's writes. It has no key, so the driver
	// would send it to any node: the routing is done here.
	node, err := cluster.MasterForKey(ctx, key)
	if err != nil {
		return redis.NewCmdResult(nil, err)
	}
	cmd := s.writeAndWait(ctx, node.Pipeline(), words)
	moved, _ := redis.IsMovedError(cmd.Err())
	asked, _ := redis.IsAskError(cmd.Err())
	if addr := cmp.Or(moved, asked); addr != "" {
		err = cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
			if node.Options().Addr == addr {
				pipe := node.Pipeline()
				pipe.Do(ctx, "asking")
				cmd = s.writeAndWait(ctx, pipe, words)
			}
			return nil
		})
	}
	if err != nil || cmd.Err() != nil && !errors.Is(cmd.Err(), redis.Nil) {
		cluster.ReloadState(ctx) // the node may have been replaced
	}
	return cmd
}

func (s *Store) writeAndWait(ctx context.Context, pipe redis.Pipeliner, words []any) *redis.Cmd {
	cmd, wait := pipe.Do(ctx, words...), pipe.Do(ctx, "wait", s.replicas, s.timeout.Milliseconds())
	_, _ = pipe.Exec(ctx) // each command holds its own error
	n, err := wait.Int()
	if err == nil && n < s.replicas {
		err = fmt.Errorf("%d of %d replicas confirmed it within %v", n, s.replicas, s.timeout)
	}
	if cmd.Err() == nil {
		cmd.SetErr(err)
	}
	return cmd
}
