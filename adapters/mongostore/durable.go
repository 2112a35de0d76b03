package mongostore

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sysalgo/sysalgo/adapters"
)

// recheckAfter is how long writes go on before they ask who the primary is. The
// driver fails over and reconnects unseen.
const recheckAfter = time.Second

// A guard refuses a primary that says it keeps writes in memory. The nil guard
// refuses none.
type guard struct {
	admin *mongo.Database
	last  atomic.Pointer[passed]
}

type passed struct {
	version string // changes with every election, restart and change of the replica set's settings
	at      time.Time
}

func (g *guard) check(ctx context.Context) error {
	if g == nil {
		return nil
	}
	last := g.last.Load()
	if last != nil && time.Since(last.at) < recheckAfter {
		return nil
	}
	hello, err := g.admin.RunCommand(ctx, bson.M{"hello": 1}).Raw()
	if err != nil {
		return err
	}
	now := &passed{hello.Lookup("topologyVersion").String(), time.Now()}
	if last == nil || last.version != now.version {
		err = cmp.Or(
			g.require(ctx, "set storage.engine to wiredTiger", "serverStatus", "storageEngine", "persistent"),
			g.require(ctx, "set the replica set's writeConcernMajorityJournalDefault to true",
				"replSetGetConfig", "config", "writeConcernMajorityJournalDefault"))
	}
	if err == nil {
		g.last.Store(now)
	}
	return err
}

// require fails if the field at a path in a command's reply is false. Only a role
// that may monitor the cluster is told, so a command that is refused is no fault.
func (g *guard) require(ctx context.Context, remedy, command string, path ...string) error {
	reply, err := g.admin.RunCommand(ctx, bson.M{command: 1}).Raw()
	if value, ok := reply.Lookup(path...).BooleanOK(); ok && !value {
		return fmt.Errorf("%w: %s", adapters.ErrNotDurable, remedy)
	} else if mongo.IsNetworkError(err) || mongo.IsTimeout(err) {
		return err
	}
	return ctx.Err()
}
