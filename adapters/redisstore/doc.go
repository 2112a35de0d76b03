// Package redisstore keeps a shortener's links and counter in Redis or Valkey,
// on one server, a Cluster or under Sentinel. It needs Redis 6.2 or later.
//
// Each link is one string under a prefix and its code. Redis drops it by itself
// when the record's KeepUntil has passed. Get is a GET, Create is a SET with
// NX, and Swap is a script that compares the revision. Links spread over a
// Cluster's slots. Each also has an entry in a sorted set, from which List reads.
//
// The store refuses a Redis that lacks these settings, unless it is given
// [adapters.AcceptDataLoss]:
//
//	appendonly yes
//	appendfsync always
//	no-appendfsync-on-rewrite no
//	maxmemory-policy noeviction
//
// If the primary has had replicas, a write succeeds only once one of them has it,
// so that it survives a failover. While all are away, writes fail and reads go on.
package redisstore
