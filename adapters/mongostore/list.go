package mongostore

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/adapters/internal/records"
	"github.com/sysalgo/sysalgo/shortener"
)

// ownerKey returns a document of the fields by which links are listed.
func ownerKey(owner, created, code any) bson.D {
	return bson.D{{Key: "owner", Value: owner}, {Key: "created", Value: created}, {Key: "_id", Value: code}}
}

// List returns the owner's first n records that follow after, newest first.
// It takes one round trip, and reads n entries of an index.
func (s *Store) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
	if n <= 0 {
		return nil, nil
	}
	var whose any // null stands for a field that is absent
	if owner != "" {
		whose = owner
	}
	filter, end := bson.M{"owner": whose}, ownerKey(whose, bson.MaxKey{}, bson.MaxKey{})
	if after.Code != "" {
		filter["created"] = bson.M{"$lte": after.Created}
		filter["$or"] = bson.A{bson.M{"created": bson.M{"$lt": after.Created}}, bson.M{"_id": bson.M{"$lt": after.Code}}}
		end = ownerKey(whose, after.Created, after.Code)
	}
	// By the filter alone, it would read all the links of one millisecond.
	how := options.Find().SetSort(ownerKey(-1, -1, -1)).
		SetHint(ownerKey(1, 1, 1)).SetMin(ownerKey(whose, bson.MinKey{}, bson.MinKey{})).SetMax(end)
	docs, err := s.find(ctx, filter, how, n)
	if err != nil {
		return nil, err
	}
	return records.DecodeEach(docs, decode)
}
