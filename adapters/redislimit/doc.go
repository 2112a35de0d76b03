// Package redislimit keeps token buckets in Redis, so that many servers share
// one limit. Its [Limiter] is a [ratelimit.Limiter], and gives the decisions
// that [ratelimit.Keyed] would give at the same microsecond.
//
// A request is one call of one script on one key. The key holds, for each
// limit, the moment at which that bucket will be full. The script reads the
// clock of the Redis server, so the callers' clocks do not matter. It charges
// every bucket or none, and the key expires once they have all refilled.
//
// It needs Redis 6.2 or later, or Valkey, as one server or as a Cluster.
// A key that Redis evicts, or loses in a restart or a failover, starts again
// with full buckets. If a reply is lost and the client sends the call again,
// the request is charged twice.
package redislimit
