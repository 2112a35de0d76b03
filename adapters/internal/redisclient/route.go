package redisclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// route sends each write to the primary of its slot. INFO and WAIT must share
// the write's connection, and have no key by which the driver could route them.
func (w *Writer) route(ctx context.Context, cluster *redis.ClusterClient, writes []Command) error {
	byNode := make(map[*redis.Client][]Command)
	for _, write := range writes {
		node, err := cluster.MasterForKey(ctx, write.Key)
		if err != nil {
			return err
		}
		byNode[node] = append(byNode[node], write)
	}
	var wg sync.WaitGroup
	for node, writes := range byNode {
		wg.Go(func() { _ = w.sendTo(ctx, node, node.Options().Addr, false, writes...) }) // each write holds its own error
	}
	wg.Wait()
	for _, write := range writes {
		if err := w.follow(ctx, cluster, write); err != nil {
			return err
		}
	}
	return nil
}

// follow sends a write again for as long as the driver would: to the node that
// a redirection names, or after a short outage.
func (w *Writer) follow(ctx context.Context, cluster *redis.ClusterClient, write Command) error {
	options, err := cluster.Options(), write.Cmd.Err()
	for try := 0; err != nil && try < options.MaxRedirects; try++ {
		moved, _ := redis.IsMovedError(err)
		asked, asking := redis.IsAskError(err)
		if moved != "" || isOutage(err) {
			cluster.ReloadState(ctx)
		}
		target := cmp.Or(moved, asked)
		if target == "" {
			if !isOutage(err) || write.Cmd.NoRetry() || ctx.Err() != nil {
				break
			}
			time.Sleep(min(options.MinRetryBackoff<<try, options.MaxRetryBackoff))
		}
		node, lookup := cluster.MasterForKey(ctx, write.Key)
		if lookup != nil {
			return lookup
		}
		if target != "" {
			// The driver has no client for a node that is getting its first slot.
			other := *node.Options()
			other.Addr, other.MinIdleConns, other.MaxRetries = dialable(target, other.Addr), 0, -1
			node = options.NewClient(&other)
			defer node.Close()
		}
		err = w.sendTo(ctx, node, node.Options().Addr, asking, write)
	}
	return err
}

func isOutage(err error) bool {
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		redis.IsClusterDownError(err) || redis.IsTryAgainError(err) || redis.IsLoadingError(err) || redis.IsReadOnlyError(err)
}

// dialable returns the address that a redirection from a node means. Redis puts
// no brackets round an IPv6 host, and may leave the host out if it is the same.
func dialable(target, from string) string {
	colon := strings.LastIndexByte(target, ':')
	same, _, _ := net.SplitHostPort(from)
	return net.JoinHostPort(cmp.Or(strings.Trim(target[:max(colon, 0)], "[]"), same), target[colon+1:])
}
