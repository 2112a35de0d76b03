// Package ratelimit decides how often something may happen.
//
// A token bucket holds up to Burst tokens and gains Count of them every Per.
// A request takes tokens, or is refused if too few are there. Over any stretch
// of time, a bucket admits at most Burst + rate × time.
//
// Nothing refills the bucket in the background. Its whole state is the moment
// at which it will next be full. Taking a token moves that moment later by
// Per/Count, and a request is refused if it would move it further ahead than
// an empty bucket takes to fill. The arithmetic is in whole numbers and exact,
// so no rate drifts.
//
//   - [TokenBucket] is one such bucket. It lets a burst through at once.
//   - [LeakyBucket] is a bounded queue. It turns a burst into an even flow.
//   - [Tiered] is a row of buckets. The first that can pay does.
//   - [Keyed] has buckets for each client, in bounded memory.
//   - [KeyedLeaky] has a queue for each client.
//   - [Quota] has a count for each client, which resets on the calendar.
//
// On the side of a client, [Wait] blocks until a limiter admits, and [NewReader]
// and [NewWriter] pace a stream of bytes.
//
// Goroutines may share any of them. They read the clock themselves, so test
// code that uses them with [testing/synctest].
package ratelimit
