// Package redisbloom keeps a Bloom filter in Redis or Valkey, where every server
// shares it. It uses plain strings, so Redis needs no module. It needs
// Redis 6.2 or later, on one server or a Cluster.
//
// The filter has the same bits as a [bloom.Filter], so one can be built in
// memory and uploaded, or downloaded and saved. The bits are split into shards
// of under 8 MiB, named NAME:bloom:0, NAME:bloom:1 and so on. All the bits of a
// key are in one shard. So a lookup is one command, and an add is one script,
// which tells at most one caller that the key is new.
//
// Redis reads a missing string as zeros, which would say "never seen" of every
// key. So each shard ends in a trailer that holds the filter's parameters and
// a random ID, and every command checks it. A shard that was deleted or
// replaced gives [ErrLost], not a wrong answer.
//
// A Redis that may evict keys, or lose writes in a crash, is refused unless the
// filter is given [adapters.AcceptDataLoss]. If the primary has had replicas, an
// add succeeds only once one of them has it, so that it survives a failover.
package redisbloom
