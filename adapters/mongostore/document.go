package mongostore

import (
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sysalgo/sysalgo/shortener"
)

// A document is a record as it is written.
type document struct {
	Code      string    `bson:"_id"`
	URL       string    `bson:"url"`
	Created   time.Time `bson:"created"`
	Expires   time.Time `bson:"expires"`
	KeepUntil time.Time `bson:"keepUntil"`
	Revision  int64     `bson:"revision"`
	Shared    bool      `bson:"shared"`
	Revoked   bool      `bson:"revoked"`
}

func encode(r shortener.Record) *document {
	return &document{r.Code, r.URL, r.Created, r.Expires, r.KeepUntil, int64(r.Revision), r.Shared, r.Revoked}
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
		Revision:  uint64(field(doc, "revision", bson.RawValue.Int64OK, &bad)),
		Shared:    field(doc, "shared", bson.RawValue.BooleanOK, &bad),
		Revoked:   field(doc, "revoked", bson.RawValue.BooleanOK, &bad),
	}
	if bad != "" {
		return shortener.Record{}, fmt.Errorf("mongostore: the field %s of %q is missing or has the wrong type", bad, r.Code)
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
