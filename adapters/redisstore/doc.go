// Package redisstore keeps a shortener's links and counter in Redis or Valkey,
// on one server, a Cluster or under Sentinel. It needs Redis 6.2 or later.
//
// Each link is one string under a prefix and its code. Redis drops it by itself
// when the record's KeepUntil has passed. Get is a GET, Create is a SET with
// NX, and Swap is a script that compares the revision. Each touches one key,
// so links spread over a Cluster's slots. A link with an owner also has an entry
// in that owner's sorted set, from which List reads.
//
// Redis keeps links only if it is set up to:
//
//	maxmemory-policy noeviction
//	appendonly yes
//	appendfsync always
//
// Any other policy deletes links when memory runs short. Replication is
// asynchronous, so even with these settings a failover can lose the last links
// and revocations that were acknowledged. [Store.WithReplicas] waits for replicas.
package redisstore
