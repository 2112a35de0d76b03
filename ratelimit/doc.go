// Package ratelimit decides how often something may happen.
//
// A token bucket holds up to Burst tokens and gains Count of them every Per.
// Over any stretch of time, it admits at most Burst + rate × time. A request
// that finds too few tokens can be refused (Allow and Take), block until they
// come (Wait), or book a later turn without blocking (Reserve). The arithmetic
// is in whole numbers and exact, so no rate drifts.
//
//   - [TokenBucket] is one such bucket. It lets a burst through at once.
//   - [LeakyBucket] is a bounded queue. It turns a burst into an even flow.
//   - [Tiered] is a row of buckets. The first that can pay does.
//   - [Keyed] has buckets for each client, in bounded memory.
//   - [KeyedLeaky] has a queue for each client.
//   - [Quota] has a count for each client, which resets on the calendar.
//
// For a program that calls another service, [Wait] blocks until a limiter admits, and
// [NewReader] and [NewWriter] pace a stream of bytes.
//
// Goroutines may share any of them. They read the clock themselves, so test
// code that uses them with [testing/synctest].
package ratelimit
