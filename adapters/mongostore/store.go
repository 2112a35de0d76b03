package mongostore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/records"
	"github.com/sysalgo/sysalgo/shortener"
)

// pageSize is how many documents one request of All reads.
const pageSize = 500

// A Store is a [shortener.Store]. Make one with [New]: the zero Store does not
// work. Goroutines may share it, and any number of processes may use the same
// collection.
type Store struct {
	links *mongo.Collection
	guard *guard // nil if the caller accepts the loss of data
}

// New returns the store in a collection of its own. It makes the collection
// and its indexes if they are absent. Several servers may do so at once. If an
// index cannot be made before ctx is done, the error gives the command to run.
//
// It refuses a collection that could lose or confuse links: one that is capped
// or has a collation, a time series, or a view. If the server is set to lose
// writes, New fails with [adapters.ErrNotDurable], unless [adapters.AcceptDataLoss]
// is given. So do writes, after a failover to such a server.
//
// The client stays the caller's to disconnect. Give it a Timeout, or give each
// call a deadline: without a majority, a write waits for ever.
func New(ctx context.Context, collection *mongo.Collection, opts ...adapters.Option) (*Store, error) {
	if collection == nil {
		return nil, errors.New("mongostore: the collection is nil")
	}
	s, concern := new(Store), writeconcern.Majority()
	if !slices.Contains(opts, adapters.AcceptDataLoss) {
		concern.Journal = new(true) // this holds on any primary, whatever the replica set's default
		s.guard = &guard{admin: collection.Database().Client().Database("admin")}
	}
	s.links = collection.Clone(options.Collection().
		SetWriteConcern(concern).
		// A new primary has every acknowledged write, but may not know yet that
		// a majority does. A read of what a majority holds would miss the last.
		SetReadConcern(readconcern.Local()).
		SetReadPreference(readpref.Primary()).
		// The client's own codecs must not change what is stored.
		SetRegistry(bson.NewRegistry()).
		SetBSONOptions(new(options.BSONOptions)))
	err := s.guard.check(ctx)
	if err == nil {
		err = s.prepare(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("mongostore: opening the collection %q: %w", collection.Name(), err)
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
	specs, err := s.links.Database().ListCollectionSpecifications(ctx, bson.D{{Key: "name", Value: s.links.Name()}})
	if err != nil {
		return err
	}
	for _, spec := range specs {
		capped, _ := spec.Options.Lookup("capped").BooleanOK()
		locale, _ := spec.Options.Lookup("collation", "locale").StringValueOK()
		switch {
		case spec.Type != "collection":
			return fmt.Errorf("it is a %s, not a plain collection", spec.Type)
		case capped:
			return errors.New("it is capped, and would drop the oldest links")
		case locale != "" && locale != "simple":
			return fmt.Errorf("it has the collation %q, and codes must be compared byte for byte", locale)
		}
	}
	for _, index := range []struct {
		mongo.IndexModel
		inShell string
	}{
		{mongo.IndexModel{Keys: bson.M{"keepUntil": 1}, Options: options.Index().SetExpireAfterSeconds(0)}, "{keepUntil: 1}, {expireAfterSeconds: 0}"},
		{mongo.IndexModel{Keys: ownerKey(1, 1, 1)}, "{owner: 1, created: 1, _id: 1}"},
	} {
		if _, err := s.links.Indexes().CreateOne(ctx, index.IndexModel); err != nil {
			return fmt.Errorf("making an index: %w. To make it by hand, run:\ndb.getCollection(%q).createIndex(%s)", err, s.links.Name(), index.inShell)
		}
	}
	return nil
}

// Get returns the record with the code, or [shortener.ErrNotFound].
// It takes one round trip.
func (s *Store) Get(ctx context.Context, code string) (shortener.Record, error) {
	doc, err := s.links.FindOne(ctx, bson.D{{Key: "_id", Value: code}}).Raw()
	switch {
	case errors.Is(err, mongo.ErrNoDocuments):
		return shortener.Record{}, shortener.ErrNotFound
	case err != nil:
		return shortener.Record{}, fmt.Errorf("mongostore: reading %q: %w", code, err)
	}
	return decode(doc)
}

// Create adds r, or returns [shortener.ErrExists]. It takes one round trip.
func (s *Store) Create(ctx context.Context, r shortener.Record) error {
	err := s.guard.check(ctx)
	if err == nil {
		if _, err = s.links.InsertOne(ctx, encode(r)); err == nil {
			return nil
		}
	}
	// Without a majority, the document that is in the way may yet be rolled back.
	if e, ok := errors.AsType[mongo.WriteException](err); ok && e.WriteConcernError == nil && mongo.IsDuplicateKeyError(e) {
		return shortener.ErrExists
	}
	return fmt.Errorf("mongostore: creating %q: %w", r.Code, err)
}

// Swap replaces the record with r.Code if its revision is rev, or returns
// [shortener.ErrConflict]. It takes one round trip.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	if err := s.guard.check(ctx); err != nil {
		return fmt.Errorf("mongostore: swapping %q: %w", r.Code, err)
	}
	filter := bson.D{{Key: "_id", Value: r.Code}, {Key: "$or", Value: bson.A{bson.M{revisionV1: int64(rev)}, bson.M{revisionV2: int64(rev)}}}}
	result, err := s.links.ReplaceOne(ctx, filter, encode(r))
	switch {
	case err != nil:
		return fmt.Errorf("mongostore: swapping %q: %w", r.Code, err)
	case result.MatchedCount == 0:
		return shortener.ErrConflict
	}
	return nil
}

// All yields the records in the byte order of their codes. It reads a page at
// a time, and holds no cursor while the loop body runs. It reports damaged
// documents after the rest.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	read := func(after string) ([]bson.Raw, error) {
		return s.find(ctx, bson.M{"_id": bson.M{"$gt": after}}, options.Find().SetSort(bson.M{"_id": 1}), pageSize)
	}
	code := func(doc bson.Raw) string { return doc.Lookup("_id").StringValue() } // $gt matches no other type
	return records.Paged(pageSize, read, code, decode)
}

// find returns the first n documents that match.
func (s *Store) find(ctx context.Context, filter bson.M, how *options.FindOptionsBuilder, n int) (page []bson.Raw, err error) {
	cursor, err := s.links.Find(ctx, filter, how.SetLimit(int64(n)).SetBatchSize(int32(min(n, math.MaxInt32))))
	if err == nil {
		err = cursor.All(ctx, &page)
	}
	if err != nil {
		return nil, fmt.Errorf("mongostore: listing links: %w", err)
	}
	return page, nil
}
