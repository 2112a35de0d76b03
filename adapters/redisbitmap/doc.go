// Package redisbitmap counts the distinct IDs of each key in Redis or Valkey,
// so that all servers share one count. It is [bitmap.Counter] for more than
// one process.
//
// [New] keeps each key as a plain string of bits, written by SETBIT and
// counted by BITCOUNT. A key costs one bit for every ID up to its greatest,
// so this suits small IDs of which many are present. [NewSparse] keeps each
// key as a plain set, written by SADD and counted by SCARD. A key costs some
// tens of bytes for each ID that it has, and any uint64 will do.
//
// The Redis key is the prefix and then the key, with nothing added, so
// redis-cli and programs in other languages read and write the same data.
// Each command names one key, so all of them work on a Cluster.
//
// A Redis that may evict keys, or lose writes in a crash, is refused unless the
// Counter is given [adapters.AcceptDataLoss]. If the primary has had replicas, a
// write succeeds only once one of them has it, so that it survives a failover.
package redisbitmap
