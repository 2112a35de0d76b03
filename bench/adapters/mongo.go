package adaptersbench

import (
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sysalgo/sysalgo/adapters/mongostore"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

type document struct {
	Code      string    `bson:"_id"`
	URL       string    `bson:"url"`
	Created   time.Time `bson:"created"`
	Expires   time.Time `bson:"expires"`
	KeepUntil time.Time `bson:"keepUntil"`
	Revision  *int64    `bson:"revision,omitempty"`
	Shared    bool      `bson:"shared"`
	Revoked   bool      `bson:"revoked"`

	Revision2 *int64     `bson:"revision2,omitempty"`
	Edited    *time.Time `bson:"edited,omitempty"`
	Origin    *int64     `bson:"origin,omitempty"`
	Owner     string     `bson:"owner,omitempty"`
}

func newDocument(r shortener.Record) document {
	d := document{Code: r.Code, URL: r.URL, Created: r.Created, Expires: r.Expires, KeepUntil: r.KeepUntil, Owner: r.Owner}
	if r.Owner == "" {
		d.Revision = new(int64(r.Revision))
	} else {
		d.Revision2, d.Edited, d.Origin = new(int64(r.Revision)), new(time.UnixMilli(0)), new(int64)
	}
	return d
}

func startMongo(s *measure.Session) func(name string) table {
	client, err := mongo.Connect(options.Client().ApplyURI(engine.Mongo(s).URL + "&w=majority&readConcernLevel=majority"))
	s.Check(err)
	s.Cleanup(func() { _ = client.Disconnect(ctx) })

	return func(name string) table {
		collection := client.Database("bench").Collection(name)
		store, err := mongostore.New(ctx, collection)
		s.Check(err)
		return table{
			store: store,
			load: func(links []shortener.Record) error {
				documents := make([]document, len(links))
				for i, r := range links {
					documents[i] = newDocument(r)
				}
				_, err := collection.InsertMany(ctx, documents)
				return err
			},
			get: func(code string) (string, error) {
				doc, err := collection.FindOne(ctx, bson.D{{Key: "_id", Value: code}}).Raw()
				if err != nil {
					return "", err
				}
				return doc.Lookup("url").StringValue(), nil
			},
			create: func(r shortener.Record) error {
				_, err := collection.InsertOne(ctx, newDocument(r))
				return err
			},
			dropIndex:  func() error { return collection.Indexes().DropOne(ctx, "owner_1_created_1__id_1") },
			size:       func() (space, error) { return mongoSize(collection) },
			createNote: "The bare call is an InsertOne of the same document. Both wait for the journal of a replica set of one.",
			sizeNote:   "Disk: storageSize and totalIndexSize after a checkpoint, with the default compression.",
		}
	}
}

func mongoSize(collection *mongo.Collection) (space, error) {
	db := collection.Database()
	if err := db.Client().Database("admin").RunCommand(ctx, bson.M{"fsync": 1}).Err(); err != nil {
		return space{}, err
	}
	var stats struct {
		Documents float64 `bson:"storageSize"`
		Indexes   float64 `bson:"totalIndexSize"`
	}
	err := db.RunCommand(ctx, bson.M{"collStats": collection.Name()}).Decode(&stats)
	return space{stats.Documents + stats.Indexes, stats.Indexes}, err
}
