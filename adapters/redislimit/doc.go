// Package redislimit keeps rate limits in Redis, so that many servers share
// them. Each type decides as its twin in memory would at the same microsecond:
//
//   - [Limiter] has token buckets for each key, as [ratelimit.Keyed] has.
//   - [Quota] has a count that resets on the calendar, as [ratelimit.Quota] has.
//   - [Waiter] spaces each key's requests evenly, as [ratelimit.KeyedLeaky] does.
//
// A call runs a script, which reads the clock of the Redis server, so the callers'
// clocks do not matter. If a reply is lost and the client sends the call again,
// it gets the first answer and is charged once. A key expires once it has nothing
// left to remember.
//
// It needs Redis 6.2 or later, or Valkey, as one server or as a Cluster.
// A key that Redis evicts, or loses in a restart or a failover, starts afresh.
package redislimit
