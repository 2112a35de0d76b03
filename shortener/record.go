package shortener

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/sysalgo/sysalgo/shortener/internal/cleanurl"
)

const (
	// MaxCodeBytes is the length of the longest code.
	MaxCodeBytes = 64
	// MaxURLBytes is the length of the longest URL, once it is percent-encoded.
	MaxURLBytes = cleanurl.MaxBytes
	// MaxOwnerBytes is the length of the longest owner.
	MaxOwnerBytes = 256
)

// A Link leads from a code to a URL until it expires. It is a plain value.
type Link struct {
	Code    string
	URL     string
	Created time.Time
	Expires time.Time // the first instant at which the link is gone
}

// A Record is a link as a [Store] keeps it. It is a plain value, and a store
// gives back one that is == to the one it was given.
//
// A store may rely on these bounds:
//
//   - Code is 1 to [MaxCodeBytes] ASCII letters, digits, '-', '_' or '.'.
//     Letter case matters.
//   - URL is 1 to [MaxURLBytes] bytes of printable ASCII.
//   - Every time is a whole number of milliseconds in the years 1970 to 9999,
//     in the form that time.UnixMilli(ms).UTC() returns. The times may be in
//     any order, and in the past. Edited may also be the zero Time, and is
//     never the Unix epoch, so that 0 can stand for the zero Time.
//   - Owner is up to [MaxOwnerBytes] of UTF-8. It may have any character, NUL
//     included, and two owners are the same only if their bytes are.
type Record struct {
	Link
	// Revision is drawn at random for each change, so a writer that lost its
	// reply can tell whose write was applied. It uses all 64 bits: keep it as
	// bytes or convert it to int64, but never pass it through a float.
	Revision uint64
	// Shared marks a link that is given to everyone who asks for its URL.
	Shared bool
	// Revoked marks a link that was withdrawn.
	Revoked bool
	// KeepUntil is the first instant at which the record may be dropped.
	KeepUntil time.Time

	// Owner is the user whose link this is, or "" if it has no owner.
	Owner string
	// Edited is when the link was last edited, or zero if it never was. It
	// grows with each edit, even if the clock does not.
	Edited time.Time
	// Origin is a hash of the link's first URL, set at the first edit. [Copy] uses
	// it to recognize a copy from before that edit. It uses all 64 bits.
	Origin uint64
}

func (r *Record) liveAt(t time.Time) bool { return !r.Revoked && t.Before(r.Expires) }
func (r *Record) keptAt(t time.Time) bool { return t.Before(r.KeepUntil) }

// expire sets when the link ends. It never makes KeepUntil earlier. The record
// therefore outlasts any old copy of itself, which Copy could otherwise bring back.
func (r *Record) expire(at time.Time, retention time.Duration) {
	r.Expires, r.KeepUntil = at, later(r.KeepUntil, after(at, retention))
}

// origin returns the Origin that r has, or would have once it was edited.
func (r *Record) origin() uint64 {
	if !r.Edited.IsZero() {
		return r.Origin
	}
	sum := sha256.Sum256([]byte(r.URL))
	return binary.BigEndian.Uint64(sum[:])
}

// sameLink reports whether two records with one code are states of one link.
func sameLink(a, b Record) bool {
	return a.Created.Equal(b.Created) && a.Owner == b.Owner && a.origin() == b.origin()
}

// compareStates orders the states of one link, the later one last. A revocation
// is final, edits go by their time, and a shared link only ever lasts longer.
// The URL breaks a tie between two edits in the same millisecond.
func compareStates(a, b Record) int {
	switch {
	case a.Revoked && !b.Revoked:
		return +1
	case b.Revoked && !a.Revoked:
		return -1
	}
	return cmp.Or(a.Edited.Compare(b.Edited), a.Expires.Compare(b.Expires), cmp.Compare(a.URL, b.URL))
}

// recordTime returns t in the form that a Record has, rounded down.
func recordTime(t time.Time) time.Time { return time.UnixMilli(t.UnixMilli()).UTC() }

// after returns t+d, rounded up to a millisecond.
func after(t time.Time, d time.Duration) time.Time {
	return recordTime(t.Add(d).Add(time.Millisecond - 1))
}

func later(a, b time.Time) time.Time {
	if a.Before(b) {
		return b
	}
	return a
}
