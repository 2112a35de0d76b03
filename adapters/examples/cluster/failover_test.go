package main

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

var table = flag.Bool("table", false, "run every failover at the engines' usual timeouts, and print the table in docs/scaling.md")

// A fault is what happens to the primary.
type fault string

const (
	killed fault = "killed"
	frozen fault = "frozen"
)

// A setup is an engine that can fail over, and the way that servers use it.
type setup struct {
	name  string
	start func(engine.T, time.Duration) *engine.Group
	args  []string // of the servers

	usual   time.Duration // after which the engine, or its operator, gives a primary up
	quick   fault         // the case that every run of the tests has, if any
	mayLose bool          // the docs promise nothing of the last writes
	fenced  bool          // an old primary does not step down, so it must not come back
}

func redisCluster(t engine.T, timeout time.Duration) *engine.Group {
	return engine.RedisClusterGroup(t, timeout, engine.DurableRedis()...)
}

func redisSentinel(t engine.T, timeout time.Duration) *engine.Group {
	return engine.RedisSentinelGroup(t, timeout, engine.DurableRedis()...)
}

func postgres(t engine.T, _ time.Duration) *engine.Group {
	return engine.PostgresGroup(t, engine.UnsyncedPostgres()...)
}

var waitForOne = []string{"-replicas", "1"}

var setups = []setup{
	{name: "Redis Cluster", start: redisCluster, usual: 15 * time.Second, mayLose: true},
	{name: "Redis Cluster, -replicas 1", start: redisCluster, args: waitForOne, usual: 15 * time.Second, quick: frozen},
	{name: "Redis Sentinel", start: redisSentinel, usual: 5 * time.Second, mayLose: true},
	{name: "Redis Sentinel, -replicas 1", start: redisSentinel, args: waitForOne, usual: 5 * time.Second, quick: killed},
	{name: "PostgreSQL", start: postgres, quick: frozen, fenced: true},
	{name: "MongoDB", start: engine.MongoGroup, usual: 10 * time.Second, quick: killed},
	{name: "ZooKeeper", start: engine.ZooKeeperGroup, usual: 10 * time.Second, quick: frozen},
}

// An outcome is what one failover cost. The times count from the fault.
type outcome struct {
	tally
	promoted, failing time.Duration
}

// TestFailover runs one case for each engine, with short timeouts. It asserts
// what is lost and not how soon service is back, since the machine may be busy.
func TestFailover(t *testing.T) {
	t.Parallel()
	for _, s := range setups {
		if s.quick != "" {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				s.run(t, s.quick, 3*time.Second)
			})
		}
	}
}

func TestFailoverTable(t *testing.T) {
	if !*table {
		t.Skip("it needs -table, and about eight minutes")
	}
	var rows strings.Builder
	for _, s := range setups {
		for _, f := range []fault{killed, frozen} {
			t.Run(s.name+"/"+string(f), func(t *testing.T) {
				o := s.run(t, f, s.usual)
				revocations := "none made"
				if o.revoked > 0 {
					revocations = fmt.Sprint(o.revived, " of ", o.revoked)
				}
				fmt.Fprintf(&rows, "| %s | %s | %d of %d | %s | %d | %.0f s | %.0f s |\n",
					s.name, f, o.lost, o.made, revocations, o.misread, o.promoted.Seconds(), o.failing.Seconds())
			})
		}
	}
	fmt.Print("| Engine | Primary | Lost | Revocations lost | Wrong answers | New primary after | Calls failed for |\n",
		"|---|---|--:|--:|--:|--:|--:|\n", rows.String())
}

// run fails the primary under load, and checks what the docs promise.
func (s setup) run(t *testing.T, f fault, timeout time.Duration) (o outcome) {
	const steps = 25
	group := s.start(t, timeout)
	l := s.newLoad(t, group.URL)
	r := startLoad(t, l)
	r.awaitService(t, steps)

	old, began := group.Primary(), time.Now()
	if f == killed {
		old.Kill()
	} else {
		old.Freeze()
	}
	group.FailOver()
	o.promoted = time.Since(began)
	r.awaitService(t, steps)
	if last := r.lastFailed.Load(); last != nil {
		o.failing = max(0, last.Sub(began))
	}

	if s.fenced {
		old.Kill()
	}
	old.Thaw() // it wakes in the belief that it still leads
	r.awaitService(t, steps)
	r.stop()

	o.tally = l.audit(t)
	t.Logf("%+v, new primary after %v, calls failed for %v", o.tally, o.promoted, o.failing)
	require.Zero(t, o.twice, "codes or numbers given twice")
	if !s.mayLose {
		require.Equal(t, tally{made: o.made, revoked: o.revoked}, o.tally)
	}
	return o
}

func (s setup) newLoad(t *testing.T, url string) load {
	a, err := parseAddress(url)
	require.NoError(t, err)
	if a.scheme == "zk" {
		var l leaseLoad
		e := engines{stderr: io.Discard}
		t.Cleanup(e.close)
		for i := range l.leasers {
			l.leasers[i], err = e.openLeaser(t.Context(), a)
			require.NoError(t, err)
		}
		return &l
	}
	args := append([]string{"-store", url}, s.args...)
	if a.scheme != "mongodb" {
		args = append(args, "-leaser", url)
	}
	return &linkLoad{sites: [2]site{start(t, args...), start(t, args...)}}
}
