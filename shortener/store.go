package shortener

import (
	"context"
	"errors"
	"iter"
	"time"
)

// The three definite answers that a [Store] gives, bare or wrapped. A
// [Shortener] passes on the first two.
var (
	// ErrNotFound means that no record has the code.
	ErrNotFound = errors.New("shortener: no such link")
	// ErrExists means that the code is taken.
	ErrExists = errors.New("shortener: code is taken")
	// ErrConflict means that the record has changed or gone since it was read.
	ErrConflict = errors.New("shortener: record has changed")
)

// A Store keeps records by code. Goroutines may share it. The package
// storetest checks an implementation against everything that is said here.
//
// Each of Get, Create and Swap is atomic. A write that returned nil is as
// durable as the engine can make it, and every client sees it at once, so
// reads never go to a replica that lags.
//
// Nothing else proves that a record is durable. After any other answer it may
// be there to read and yet be lost in a failover, so a caller that finds what
// it meant to write swaps the record for itself, and goes by that answer. A
// store therefore returns nil only once the engine has confirmed the write,
// with every replica that it is set to wait for, even if no field changes.
//
// [ErrNotFound], [ErrExists] and [ErrConflict] are the engine's own definite
// answers. Any other error means that the outcome is unknown, and an outage
// or damage is always such an error. A call whose context is already done
// returns an error that wraps the context's. A driver may send a write twice
// and report ErrExists or ErrConflict for the second: the caller reads the
// record, finds its own revision, and confirms it in the same way.
//
// A store gives no meaning to any field but Code, Revision and KeepUntil. It
// returns expired and revoked records like any other. It keeps a record at
// least until KeepUntil. From then on it may drop the record at any moment,
// even as it is written: by the engine's own expiry, or as a [Sweeper]. Until
// it does, the record is present for all methods alike.
//
// There is no method to delete. A rebalance removes a record by swapping in
// one whose KeepUntil is long past. A sharded store notes its members in each
// shard as an ordinary record, under a code that starts with a dot.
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

// A Sweeper is a [Store] that drops old records on request. A store whose
// engine drops them unasked need not be one.
type Sweeper interface {
	// Sweep drops the records whose KeepUntil is at or before now, and returns
	// how many it dropped. For each record the test and the drop are one atomic
	// step, so a record that is extended meanwhile stays. A damaged record
	// stays too, and should be reported once the rest are done.
	Sweep(ctx context.Context, now time.Time) (int, error)
}

// A Leaser hands out ranges of a counter. Goroutines may share it.
type Leaser interface {
	// Lease reserves the n numbers from start. No other call, by any client
	// and even after a restart, is given one of them. The counter begins at
	// zero, and gaps are allowed: after an error the range is abandoned.
	//
	// It is an error, and the counter stays as it was, if n is zero or the
	// counter would pass math.MaxInt64. Lease returns promptly once ctx is done.
	Lease(ctx context.Context, n uint64) (start uint64, err error)
}
