package mongostore

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/sysalgo/sysalgo/shortener"
)

// pageSize is how many documents one request of All reads.
const pageSize = 500

// A Store is a [shortener.Store]. Make one with [New]: the zero Store does not
// work. Goroutines may share it, and any number of processes may use the same
// collection.
type Store struct {
	links *mongo.Collection
}

var _ shortener.Store = (*Store)(nil)

// New returns the store in a collection of its own. It makes the collection
// and its TTL index if they are absent. Several servers may do so at once.
// It refuses a collection that could lose or confuse links: one that is capped
// or has a collation, a time series, or a view.
//
// The client stays the caller's to disconnect. Give it a Timeout, or give each
// call a deadline: without a majority, a write waits for ever.
func New(ctx context.Context, collection *mongo.Collection) (*Store, error) {
	if collection == nil {
		return nil, errors.New("mongostore: the collection is nil")
	}
	s := &Store{collection.Clone(options.Collection().
		SetWriteConcern(writeconcern.Majority()).
		SetReadConcern(readconcern.Majority()).
		SetReadPreference(readpref.Primary()).
		// The client's own codecs must not change what is stored.
		SetRegistry(bson.NewRegistry()).
		SetBSONOptions(new(options.BSONOptions)))}
	if err := s.prepare(ctx); err != nil {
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
	filter := bson.D{{Key: "_id", Value: r.Code}, {Key: "revision", Value: int64(rev)}}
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
// a time, and holds no cursor while the loop body runs.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		for after := ""; ; {
			page, err := s.page(ctx, after)
			if err != nil {
				yield(shortener.Record{}, fmt.Errorf("mongostore: listing links: %w", err))
				return
			}
			for _, doc := range page {
				r, err := decode(doc)
				if !yield(r, err) || err != nil {
					return
				}
				after = r.Code
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// page returns the first documents whose codes come after the one given.
func (s *Store) page(ctx context.Context, after string) ([]bson.Raw, error) {
	cursor, err := s.links.Find(ctx,
		bson.D{{Key: "_id", Value: bson.D{{Key: "$gt", Value: after}}}},
		options.Find().SetSort(bson.D{{Key: "_id", Value: 1}}).SetLimit(pageSize).SetBatchSize(pageSize))
	if err != nil {
		return nil, err
	}
	var page []bson.Raw
	err = cursor.All(ctx, &page)
	return page, err
}
