package mongostore

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
	"github.com/sysalgo/sysalgo/adapters/internal/wiretest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

func connect(t testing.TB, url string, more ...*options.ClientOptions) *mongo.Database {
	client, err := mongo.Connect(append(more, options.Client().ApplyURI(url))...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Disconnect(t.Context()) }) // which is done, so no server that is down is waited for
	return client.Database("test")
}

func open(t testing.TB, db *mongo.Database) *Store {
	s, err := New(t.Context(), db.Collection(t.Name()))
	require.NoError(t, err)
	return s
}

// failCommand tells the server which commands to fail, and how.
func failCommand(t *testing.T, db *mongo.Database, mode any, data bson.M) {
	command := bson.D{{Key: "configureFailPoint", Value: "failCommand"}, {Key: "mode", Value: mode}, {Key: "data", Value: data}}
	require.NoError(t, db.Client().Database("admin").RunCommand(t.Context(), command).Err())
}

// waitForDisk sets the replica set's writeConcernMajorityJournalDefault.
func waitForDisk(t *testing.T, db *mongo.Database, on bool) {
	admin := db.Client().Database("admin")
	var reply struct{ Config bson.M }
	require.NoError(t, admin.RunCommand(t.Context(), bson.M{"replSetGetConfig": 1}).Decode(&reply))
	reply.Config["writeConcernMajorityJournalDefault"], reply.Config["version"] = on, reply.Config["version"].(int32)+1
	require.NoError(t, admin.RunCommand(t.Context(), bson.M{"replSetReconfig": reply.Config}).Err())
}

func TestStandalone(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, connect(t, engine.MongoStandalone(t).URL))
	for i := range 100 {
		r := golden
		r.Code = strconv.Itoa(i)
		created := make(chan error, 1)
		go func() { created <- s.Create(ctx, r) }()
		require.Eventually(t, func() bool {
			_, err := s.Get(ctx, r.Code)
			return err == nil || !assert.ErrorIs(t, err, shortener.ErrNotFound)
		}, time.Minute, time.Microsecond)
		require.NoError(t, <-created)
	}
}

func TestServerThatKeepsNothing(t *testing.T) {
	t.Parallel()
	_, err := New(t.Context(), connect(t, engine.MongoStandalone(t, "--storageEngine", "devnull").URL).Collection("links"))
	require.ErrorIs(t, err, adapters.ErrNotDurable)
	require.ErrorContains(t, err, "storage.engine")
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := engine.Mongo(t)
	storetest.TestStore(t, linktest.SetUp(server.Alone(), func(t *testing.T) shortener.Store { return open(t, connect(t, server.URL)) }))
}

// TestServer has a server of its own, since its faults reach every client.
func TestServer(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), engine.Mongo(t, "--setParameter", "enableTestCommands=1", "--setParameter", "ttlMonitorSleepSecs=1").URL
	db := connect(t, url)

	t.Run("the client's settings are overruled", func(t *testing.T) {
		var sent []string
		monitor := &event.CommandMonitor{Started: func(_ context.Context, e *event.CommandStartedEvent) {
			w, _ := e.Command.Lookup("writeConcern", "w").StringValueOK()
			level, _ := e.Command.Lookup("readConcern", "level").StringValueOK()
			if j, _ := e.Command.Lookup("writeConcern", "j").BooleanOK(); j {
				w += " on disk"
			}
			if e.DatabaseName != "admin" { // the check that comes once a second
				sent = append(sent, e.CommandName+" "+w+level)
			}
		}}
		// There is no secondary, so a read that asked for one would fail.
		s := open(t, connect(t, url+"&w=0&readPreference=secondary&readConcernLevel=majority",
			options.Client().SetMonitor(monitor).SetBSONOptions(&options.BSONOptions{IntMinSize: true, OmitEmpty: true})))
		r := golden
		r.Revision, sent = 1, nil
		require.NoError(t, s.Create(ctx, r))
		require.NoError(t, s.Swap(ctx, r.Revision, r))
		got, err := s.Get(ctx, r.Code)
		require.NoError(t, err)
		require.Equal(t, r, got)
		require.Equal(t, []string{"insert majority on disk", "update majority on disk", "find local"}, sent)
	})
	t.Run("a duplicate without a majority is not definite", func(t *testing.T) {
		s := open(t, db)
		require.NoError(t, s.Create(ctx, golden))
		failCommand(t, db, bson.M{"times": 1}, bson.M{"failCommands": bson.A{"insert"}, "writeConcernError": bson.M{"code": 64, "errmsg": "no majority"}})
		err := s.Create(ctx, golden)
		require.ErrorContains(t, err, "no majority")
		require.NotErrorIs(t, err, shortener.ErrExists)
	})
	t.Run("a primary that lags in what it knows of the majority", func(t *testing.T) {
		s := open(t, db)
		failPoint := func(mode string) {
			require.NoError(t, db.Client().Database("admin").RunCommand(ctx,
				bson.D{{Key: "configureFailPoint", Value: "disableSnapshotting"}, {Key: "mode", Value: mode}}).Err())
		}
		require.NoError(t, s.Create(ctx, golden))
		failPoint("alwaysOn") // as it is just after an election
		defer failPoint("off")
		edited, added := golden, golden
		edited.Revoked, added.Code = !golden.Revoked, "added"
		unconfirmed := &Store{links: db.Collection(t.Name(), options.Collection().SetWriteConcern(writeconcern.W1()))}
		require.NoError(t, errors.Join(unconfirmed.Swap(ctx, golden.Revision, edited), unconfirmed.Create(ctx, added)))
		page, err := s.List(ctx, "", shortener.Link{}, 3)
		require.NoError(t, err)
		require.Equal(t, []shortener.Record{added, edited}, page)
		for _, want := range page {
			got, err := s.Get(ctx, want.Code)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	})
	t.Run("an index that cannot be made", func(t *testing.T) {
		failCommand(t, db, bson.M{"skip": 1}, bson.M{"failCommands": bson.A{"createIndexes"}, "errorCode": 50})
		defer failCommand(t, db, "off", bson.M{})
		_, err := New(ctx, db.Collection("slow"))
		require.ErrorContains(t, err, `db.getCollection("slow").createIndex({owner: 1, created: 1, _id: 1})`)
	})
	t.Run("a replica set that does not wait for the disk", func(t *testing.T) {
		running := open(t, db)
		waitForDisk(t, db, false)
		defer waitForDisk(t, db, true)
		time.Sleep(recheckAfter)
		require.ErrorIs(t, running.Create(ctx, golden), adapters.ErrNotDurable)
		require.ErrorIs(t, running.Swap(ctx, golden.Revision, golden), adapters.ErrNotDurable)
		_, err := New(ctx, db.Collection("unwritten"))
		require.ErrorIs(t, err, adapters.ErrNotDurable)
		require.ErrorContains(t, err, "writeConcernMajorityJournalDefault to true")
		made, err := db.ListCollectionNames(ctx, bson.M{"name": "unwritten"})
		require.NoError(t, err)
		require.Empty(t, made)
		_, err = New(ctx, db.Collection("accepted"), adapters.AcceptDataLoss)
		require.NoError(t, err)

		const unauthorized = 13 // as a managed engine answers
		failCommand(t, db, "alwaysOn", bson.M{"failCommands": bson.A{"serverStatus", "replSetGetConfig"}, "errorCode": unauthorized})
		defer failCommand(t, db, "off", bson.M{})
		require.NoError(t, open(t, db).Create(ctx, golden))
	})
	t.Run("the TTL index goes by KeepUntil", func(t *testing.T) {
		s, due := open(t, db), golden
		due.Code, due.KeepUntil = "due", time.UnixMilli(1).UTC()
		require.NoError(t, errors.Join(s.Create(ctx, golden), s.Create(ctx, due)))
		require.Eventually(t, func() bool {
			_, err := s.Get(ctx, due.Code)
			return errors.Is(err, shortener.ErrNotFound)
		}, time.Minute, 20*time.Millisecond)
		_, err := s.Get(ctx, golden.Code) // expired, but still kept
		require.NoError(t, err)
	})
	t.Run("a lost reply", func(t *testing.T) {
		for _, retry := range []string{"true", "false"} {
			t.Run("retryWrites="+retry, func(t *testing.T) {
				var wire wiretest.Wire
				linktest.TestLostReply(t, &wire, open(t, connect(t, url+"&retryWrites="+retry, options.Client().SetDialer(&wire))))
			})
		}
	})
	t.Run("unsafe collections are refused", func(t *testing.T) {
		for cause, kind := range map[string]*options.CreateCollectionOptionsBuilder{
			`it has the collation "en"`: options.CreateCollection().SetCollation(&options.Collation{Locale: "en", Strength: 2}),
			"it is capped":              options.CreateCollection().SetCapped(true).SetSizeInBytes(4096),
			"it is a timeseries":        options.CreateCollection().SetTimeSeriesOptions(options.TimeSeries().SetTimeField("created")),
		} {
			require.NoError(t, db.CreateCollection(ctx, "unsafe", kind))
			_, err := New(ctx, db.Collection("unsafe"))
			require.ErrorContains(t, err, cause)
			require.NoError(t, db.Collection("unsafe").Drop(ctx))
		}
		_, err := New(ctx, nil)
		require.EqualError(t, err, "mongostore: the collection is nil")
	})
	t.Run("servers open it at once", func(t *testing.T) {
		var wg sync.WaitGroup
		errs := make([]error, 8)
		for i := range errs {
			wg.Go(func() { _, errs[i] = New(ctx, db.Collection("race")) })
		}
		wg.Wait()
		require.NoError(t, errors.Join(errs...))
	})
	t.Run("a damaged document is an error", func(t *testing.T) {
		s := open(t, db)
		require.NoError(t, s.Create(ctx, golden))
		_, err := s.links.UpdateByID(ctx, golden.Code, bson.M{"$unset": bson.M{"url": 1}})
		require.NoError(t, err)
		_, err = s.Get(ctx, golden.Code)
		require.ErrorContains(t, err, `the field url of "aB3"`)
		var errs []error
		for _, err := range s.All(ctx) {
			errs = append(errs, err)
		}
		require.Equal(t, []error{err}, errs)
	})
}
