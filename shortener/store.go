package shortener

import (
	"context"
	"errors"
	"iter"
	"time"
)

// These are the definite answers of a [Store], which may wrap them.
var (
	// ErrNotFound means that no record has the code.
	ErrNotFound = errors.New("shortener: no such link")
	// ErrExists means that the code is taken.
	ErrExists = errors.New("shortener: code is taken")
	// ErrConflict means that the record has changed or gone since it was read.
	ErrConflict = errors.New("shortener: record has changed")
)

// A Store keeps records by code. Goroutines may share it. The package storetest
// checks an implementation against these rules.
//
// Get, Create and Swap are atomic. Once a write has returned nil, every client
// sees it, so reads must not go to a replica that lags.
//
// A write returns nil only when the engine has made it durable, on every replica
// that it is set to wait for. That holds even for a Swap that changes no field,
// because callers use one to confirm a record that they have only read, and that
// a failover could still lose.
//
// Return [ErrNotFound], [ErrExists] and [ErrConflict] only when the engine has
// said so. Any other error, as in an outage, means that the outcome is unknown.
// An error for damaged data wraps [ErrCorrupt], and one for a context that is
// already done wraps the context's error. It is safe for a driver to send a write
// twice and report ErrExists or ErrConflict: the caller reads the record back,
// and recognizes its own revision.
//
// A store returns expired and revoked records like any others. It keeps a record
// at least until KeepUntil. After that it may drop the record at any moment, by
// the engine's own expiry or as a [Sweeper]. Until it does, all methods see it.
//
// There is no method to delete. [Rebalance] removes a record by swapping in one
// whose KeepUntil is long past. A [ShardedStore] keeps the list of its members in
// each shard as an ordinary record, under a code that starts with a dot.
type Store interface {
	// Get returns the record with the code, or ErrNotFound.
	Get(ctx context.Context, code string) (Record, error)

	// Create adds r. If a record has r.Code, it changes nothing and returns
	// ErrExists.
	Create(ctx context.Context, r Record) error

	// Swap replaces every field of the record with r.Code, if its revision is
	// rev. If it has another, or there is no such record, Swap changes nothing
	// and returns ErrConflict.
	Swap(ctx context.Context, rev uint64, r Record) error

	// All yields the records in any order, using bounded memory. A record that
	// is present throughout is yielded at least once, in a state that it had
	// during the loop; others may or may not be. The loop body may call the
	// store and may be slow. An error is the last thing yielded, so a store
	// that meets a damaged record should yield the rest before it reports it.
	All(ctx context.Context) iter.Seq2[Record, error]

	// List returns the owner's first n records that come after the given link,
	// or fewer if there are no more. Records with no owner are listed under "".
	//
	// The order is newest Created first, and then greatest Code in byte order.
	// Only those two fields of after are used, and no record need have them. If
	// after.Code is "", the list starts with the newest record.
	//
	// Each record, live or not, is as Get would have returned it at some moment
	// in the call. A record that is present throughout is never skipped. The
	// time taken should grow with n, and not with the size of the store.
	List(ctx context.Context, owner string, after Link, n int) ([]Record, error)
}

// A Sweeper is a [Store] that drops old records on request. A store does not need
// to be one if its engine expires records by itself.
type Sweeper interface {
	// Sweep drops the records whose KeepUntil is at or before now, and returns
	// how many it dropped. For each record the test and the drop are one atomic
	// step, so a record that is extended meanwhile stays. A damaged record
	// stays too, and should be reported once the rest are done.
	Sweep(ctx context.Context, now time.Time) (int, error)
}

// A Leaser hands out ranges of a counter. Goroutines may share it.
type Leaser interface {
	// Lease reserves the n numbers from start. No other call is ever given one of
	// them, by any client or after a restart. The counter begins at zero. Gaps are
	// allowed, because the caller abandons the range after an error.
	//
	// If n is zero or the counter would pass math.MaxInt64, Lease returns an error
	// and leaves the counter as it was. It returns promptly once ctx is done.
	Lease(ctx context.Context, n uint64) (start uint64, err error)
}
