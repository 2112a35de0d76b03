package mongostore

import (
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sysalgo/sysalgo/adapters/internal/records"
	"github.com/sysalgo/sysalgo/shortener"
)

// The name of its revision gives a document's version.
const revisionV1, revisionV2 = "revision", "revision2"

// encode returns a document of version 2.
func encode(r shortener.Record) bson.D {
	doc := bson.D{
		{Key: "_id", Value: r.Code},
		{Key: "url", Value: r.URL},
		{Key: "created", Value: r.Created},
		{Key: "expires", Value: r.Expires},
		{Key: "keepUntil", Value: r.KeepUntil},
		{Key: revisionV2, Value: int64(r.Revision)},
		{Key: "shared", Value: r.Shared},
		{Key: "revoked", Value: r.Revoked},
		{Key: "edited", Value: records.EditedAt(r)},
		{Key: "origin", Value: int64(r.Origin)},
	}
	if r.Owner != "" {
		doc = append(doc, bson.E{Key: "owner", Value: r.Owner})
	}
	return doc
}

// decode insists on every field, where the driver would leave a missing one
// at zero and so give a link that leads nowhere.
func decode(doc bson.Raw) (shortener.Record, error) {
	var bad string
	millis := func(name string) time.Time {
		return time.UnixMilli(field(doc, name, bson.RawValue.DateTimeOK, &bad)).UTC()
	}
	r := shortener.Record{
		Link: shortener.Link{
			Code:    field(doc, "_id", bson.RawValue.StringValueOK, &bad),
			URL:     field(doc, "url", bson.RawValue.StringValueOK, &bad),
			Created: millis("created"),
			Expires: millis("expires"),
		},
		KeepUntil: millis("keepUntil"),
		Shared:    field(doc, "shared", bson.RawValue.BooleanOK, &bad),
		Revoked:   field(doc, "revoked", bson.RawValue.BooleanOK, &bad),
	}
	if revision, ok := doc.Lookup(revisionV2).Int64OK(); !ok {
		r.Revision = uint64(field(doc, revisionV1, bson.RawValue.Int64OK, &bad))
	} else {
		r.Revision, r.Origin = uint64(revision), uint64(field(doc, "origin", bson.RawValue.Int64OK, &bad))
		r.Edited = records.Edited(millis("edited"))
		if !doc.Lookup("owner").IsZero() {
			r.Owner = field(doc, "owner", bson.RawValue.StringValueOK, &bad)
		}
	}
	if bad != "" {
		return shortener.Record{}, fmt.Errorf("mongostore: the field %s of %q is missing or has the wrong type: %w", bad, r.Code, shortener.ErrCorrupt)
	}
	return r, nil
}

// field returns a field's value. If it has none of that type, its name goes in bad.
func field[T any](doc bson.Raw, name string, as func(bson.RawValue) (T, bool), bad *string) T {
	v, ok := as(doc.Lookup(name))
	if !ok {
		*bad = name
	}
	return v
}
