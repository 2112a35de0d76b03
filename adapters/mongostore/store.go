package mongostore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/sysalgo/sysalgo/adapters/internal/records"
	"github.com/sysalgo/sysalgo/shortener"
)

// pageSize is how many documents one request of All reads.
const pageSize = 500

// A Store is a [shortener.Store]. Make one with [New]:
// the zero Store does not work. Goroutines may share it, and any number of
// processes may use the same collection.
type Store struct {
	links *mongo.Collection
	// The same collection, with other read concerns.
	local, linearizable *mongo.Collection

	indexed bool // by owner
}

var (
	_ shortener.Store = (*Store)(nil)
)

// New returns the store in a collection of its own. It makes the collection
// and its indexes if they are absent. Several servers may do so at once.
// It refuses a collection that could lose or confuse links: one that is capped
// or has a collation, a time series, or a view.
//
// It leaves a collection of over two million links without the index of owners,
// since that would take long. List reads every link until it has been made.
//
// The client stays the caller's to disconnect. Give it a Timeout, or give each
// call a deadline: without a majority, a write waits for ever.
func New(ctx context.Context, collection *mongo.Collection) (*Store, error) {
	if collection == nil {
		return nil, errors.New("mongostore: the collection is nil")
	}
	s := &Store{links: collection.Clone(options.Collection().
		SetWriteConcern(writeconcern.Majority()).
		SetReadConcern(readconcern.Majority()).
		SetReadPreference(readpref.Primary()).
		// The client's own codecs must not change what is stored.
		SetRegistry(bson.NewRegistry()).
		SetBSONOptions(new(options.BSONOptions)))}
	s.local = s.links.Clone(options.Collection().SetReadConcern(readconcern.Local()))
	s.linearizable = s.links.Clone(options.Collection().SetReadConcern(readconcern.Linearizable()))
	err := s.prepare(ctx)
	if err == nil {
		s.indexed, err = s.indexOwners(ctx, maxIndexedLinks)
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
	_, err = s.links.Indexes().CreateOne(ctx, mongo.IndexModel{
		Keys:    bson.D{{Key: "keepUntil", Value: 1}},
		Options: options.Index().SetExpireAfterSeconds(0),
	})
	return err
}

// Get returns the record with the code, or [shortener.ErrNotFound].
// It takes one round trip, and a miss takes two.
func (s *Store) Get(ctx context.Context, code string) (shortener.Record, error) {
	filter := bson.D{{Key: "_id", Value: code}}
	doc, err := s.links.FindOne(ctx, filter).Raw()
	if errors.Is(err, mongo.ErrNoDocuments) {
		// A new primary has every acknowledged link, but may not know yet that a
		// majority does. A linearizable read waits to learn it, at the cost of a write.
		if err = s.local.FindOne(ctx, filter).Err(); err == nil {
			doc, err = s.linearizable.FindOne(ctx, filter).Raw()
		}
	}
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
	_, err := s.links.InsertOne(ctx, encode(r))
	if err == nil {
		return nil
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
	return records.All(func(yield func(shortener.Record, error) bool) {
		for after := ""; ; {
			page, err := s.find(ctx, bson.M{"_id": bson.M{"$gt": after}}, options.Find().SetSort(bson.M{"_id": 1}), pageSize)
			if err != nil {
				yield(shortener.Record{}, err)
				return
			}
			for _, doc := range page {
				if !yield(decode(doc)) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			after = page[pageSize-1].Lookup("_id").StringValue() // $gt matches no other type
		}
	})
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
