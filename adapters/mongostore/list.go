package mongostore

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/shortener"
)

// maxIndexedLinks is the most that New indexes. It takes a few seconds.
const maxIndexedLinks = 2_000_000

// ownerKey returns a document of the fields by which links are listed.
func ownerKey(owner, created, code any) bson.D {
	return bson.D{{Key: "owner", Value: owner}, {Key: "created", Value: created}, {Key: "_id", Value: code}}
}

// indexOwners makes the index of owners, unless there are more than most links.
// It reports whether the index is there.
func (s *Store) indexOwners(ctx context.Context, most int64) (bool, error) {
	n, err := s.local.EstimatedDocumentCount(ctx)
	if err != nil {
		return false, err
	}
	if n <= most {
		_, err := s.links.Indexes().CreateOne(ctx, mongo.IndexModel{Keys: ownerKey(1, 1, 1)})
		return err == nil, err
	}
	// A hint is refused until the index is whole.
	const badValue = 2
	err = s.local.FindOne(ctx, bson.D{}, options.FindOne().SetHint(ownerKey(1, 1, 1))).Err()
	if e, ok := errors.AsType[mongo.ServerError](err); ok && e.HasErrorCode(badValue) {
		return false, nil
	}
	return err == nil, err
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
	how := options.Find().SetSort(ownerKey(-1, -1, -1))
	if s.indexed { // by the filter alone, it would read all the links of one millisecond
		how.SetHint(ownerKey(1, 1, 1)).SetMin(ownerKey(whose, bson.MinKey{}, bson.MinKey{})).SetMax(end)
	}
	docs, err := s.find(ctx, filter, how, n)
	if err != nil {
		return nil, err
	}
	page := make([]shortener.Record, len(docs))
	for i, doc := range docs {
		if page[i], err = decode(doc); err != nil {
			return nil, err
		}
	}
	return page, nil
}
