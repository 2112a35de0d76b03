package pgstore

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sysalgo/sysalgo/shortener"
)

// endOfTime is later than any time in a record.
var endOfTime = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

// values returns what goes in the columns. PostgreSQL has no unsigned integers.
func values(r shortener.Record) []any {
	return []any{
		r.Code, r.URL, r.Created, r.Expires, r.KeepUntil, int64(r.Revision), r.Shared, r.Revoked, []byte(r.Owner),
		pgtype.Timestamptz{Time: r.Edited, Valid: !r.Edited.IsZero()}, pgtype.Int8{Int64: int64(r.Origin), Valid: r.Origin != 0},
	}
}

// A row is a record as it is read. It takes all that the columns can hold, so
// that one bad row does not end a query.
type row struct {
	shortener.Record
	created, expires, keepUntil, edited pgtype.Timestamptz
	revision, origin                    pgtype.Int8
	owner                               []byte
}

// targets returns where each of the columns goes.
func (r *row) targets() []any {
	return []any{&r.Code, &r.URL, &r.created, &r.expires, &r.keepUntil, &r.revision, &r.Shared, &r.Revoked, &r.owner, &r.edited, &r.origin}
}

func (r row) code() string { return r.Code }

func (r row) record() (shortener.Record, error) {
	finite := true
	utc := func(t pgtype.Timestamptz) time.Time {
		finite = finite && t.InfinityModifier == pgtype.Finite
		return t.Time.UTC()
	}
	r.Created, r.Expires, r.KeepUntil, r.Edited = utc(r.created), utc(r.expires), utc(r.keepUntil), utc(r.edited)
	r.Revision, r.Origin, r.Owner = uint64(r.revision.Int64), uint64(r.origin.Int64), string(r.owner)
	if !finite {
		return shortener.Record{}, fmt.Errorf("pgstore: the row of %q has an infinite time: %w", r.Code, shortener.ErrCorrupt)
	}
	return r.Record, nil
}
