package main

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

var table = flag.Bool("table", false, "run every failover at the engines' usual timeouts, and print the table in docs/scaling.md")

// A fault is what happens to the primary.
type fault string

const (
	killed  fault = "killed"
	frozen  fault = "frozen"
	lagging fault = "killed while its replicas lag"
	uneven  fault = "killed while one replica lags" // so the engine must promote the other
)

// A setup is an engine that can fail over.
type setup struct {
	name  string
	start func(engine.T, time.Duration) *engine.Group
	// cutOff keeps writes from reaching frozen replicas. Without it they would
	// wait in the replicas' sockets, and nothing would lag.
	cutOff func(t *testing.T, primary *engine.Server, replicas []*engine.Server)

	usual      time.Duration // after which the engine, or its operator, gives a primary up
	quick      fault         // the case that every run of the tests has
	fenced     bool          // an old primary does not step down, so it must not come back
	acceptLoss bool          // the servers have -accept-data-loss
}

var sentinel = setup{name: "Redis Sentinel", start: redisSentinel, cutOff: dropRedisReplicas, usual: 5 * time.Second, quick: lagging}

var setups = []setup{
	{name: "Redis Cluster", start: redisCluster, cutOff: dropRedisReplicas, usual: 15 * time.Second, quick: frozen},
	sentinel,
	{name: "PostgreSQL", start: postgres, cutOff: dropStandbys, quick: frozen, fenced: true},
	{name: "MongoDB", start: engine.MongoGroup, cutOff: killReplicas, usual: 10 * time.Second, quick: killed},
	{name: "ZooKeeper", start: engine.ZooKeeperGroup, cutOff: killReplicas, usual: 10 * time.Second, quick: frozen},
}

func redisCluster(t engine.T, timeout time.Duration) *engine.Group {
	return engine.RedisClusterGroup(t, timeout, engine.DurableRedis()...)
}

func redisSentinel(t engine.T, timeout time.Duration) *engine.Group {
	return engine.RedisSentinelGroup(t, timeout, engine.DurableRedis()...)
}

func postgres(t engine.T, _ time.Duration) *engine.Group { return engine.PostgresGroup(t) }

func dropRedisReplicas(t *testing.T, primary *engine.Server, _ []*engine.Server) {
	client := redis.NewClient(&redis.Options{Addr: primary.Addr})
	defer client.Close()
	require.NoError(t, client.ClientKillByFilter(t.Context(), "TYPE", "replica").Err())
}

func dropStandbys(t *testing.T, primary *engine.Server, _ []*engine.Server) {
	conn, err := pgx.Connect(t.Context(), primary.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "SELECT pg_terminate_backend(pid) FROM pg_stat_replication")
	require.NoError(t, err)
}

func killReplicas(_ *testing.T, _ *engine.Server, replicas []*engine.Server) {
	for _, replica := range replicas {
		replica.Kill()
	}
}

// A pace is how long each part of a failover lasts.
type pace struct {
	steps        int64         // that each worker makes before the fault, after it, and when the old primary is back
	timeout, lag time.Duration // after which a primary is given up; for which the replicas lag
}

// An outcome is what one failover cost. The times count from the primary's fault.
type outcome struct {
	totals
	promoted, failing time.Duration
}

// TestFailover runs one case for each engine, with short timeouts. It asserts
// what is lost and not how soon service is back, since the machine may be busy.
func TestFailover(t *testing.T) {
	t.Parallel()
	for _, s := range setups {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.run(t, s.quick, pace{steps: 8, timeout: 3 * time.Second, lag: 3500 * time.Millisecond})
		})
	}
}

func TestFailoverTable(t *testing.T) {
	if !*table {
		t.Skip("it needs -table, and about two minutes")
	}
	var rows []string
	add := func(s setup, f fault) {
		i := len(rows)
		rows = append(rows, "")
		t.Run(s.name+"/"+string(f), func(t *testing.T) {
			t.Parallel()
			// The lag is long enough for a link and two tries at a revocation to time out.
			o := s.run(t, f, pace{steps: 25, timeout: s.usual, lag: 16 * time.Second})
			rows[i] = fmt.Sprintf("| %s | %s | %s | %s | %s | %d | %.0f s | %.0f s |\n", s.name, f, share(o.lost, o.made),
				share(o.revived, o.revoked), share(o.reissued, o.leased), o.misread, o.promoted.Seconds(), o.failing.Seconds())
		})
	}
	for _, s := range setups {
		for _, f := range []fault{killed, frozen, lagging} {
			add(s, f)
		}
		if strings.HasPrefix(s.name, "Redis") { // PostgreSQL has one standby, and the others elect by majority
			add(s, uneven)
		}
	}
	control := sentinel // it shows that the test can see a loss
	control.name, control.acceptLoss = "Redis Sentinel, with `-accept-data-loss`", true
	add(control, lagging)

	t.Cleanup(func() {
		fmt.Print("| Engine | The primary is | Links lost | Revocations lost | Leases lost | Wrong answers | New primary after | Calls failed for |\n",
			"|---|---|--:|--:|--:|--:|--:|--:|\n", strings.Join(rows, ""))
	})
}

func share(part, whole int) string {
	if whole == 0 {
		return "none made"
	}
	return fmt.Sprint(part, " of ", whole)
}

// run fails the primary under load, and checks what the docs promise.
func (s setup) run(t *testing.T, f fault, p pace) (o outcome) {
	group := s.start(t, p.timeout)
	loads := newLoads(t, group.URL, s.acceptLoss)
	r := startLoads(t, loads)
	r.awaitService(t, p.steps)

	old := group.Primary()
	replicas := slices.DeleteFunc(slices.Clone(group.Nodes), func(node *engine.Server) bool { return node == old })
	if f == uneven {
		replicas = replicas[:1]
	}
	if f == lagging || f == uneven {
		for _, replica := range replicas {
			replica.Freeze()
		}
		s.cutOff(t, old, replicas)
		time.Sleep(p.lag)
	}
	began := time.Now()
	if f == frozen {
		old.Freeze()
	} else {
		old.Kill()
	}
	for _, replica := range replicas {
		replica.Thaw()
		replica.Revive()
	}
	group.FailOver()
	o.promoted = time.Since(began)
	r.awaitService(t, p.steps)
	if last := r.lastFailed.Load(); last != nil {
		o.failing = max(0, last.Sub(began))
	}

	if f == frozen {
		if s.fenced {
			old.Kill()
		}
		old.Thaw() // it wakes in the belief that it still leads
		r.awaitService(t, p.steps)
	}
	r.stop()

	for _, l := range loads {
		l.audit(t, &o.totals)
	}
	t.Logf("%+v, new primary after %v, calls failed for %v", o.totals, o.promoted, o.failing)
	if s.acceptLoss {
		require.Positive(t, o.lost, "the replicas did not lag")
	} else {
		require.Equal(t, totals{made: o.made, revoked: o.revoked, leased: o.leased}, o.totals)
	}
	return o
}

// newLoads returns links if the engine can store them, and leases if it can give them.
func newLoads(t *testing.T, url string, acceptLoss bool) (loads []load) {
	a, err := parseAddress(url)
	require.NoError(t, err)
	e, args := engines{stderr: io.Discard}, []string{"-store", url}
	t.Cleanup(e.close)
	if acceptLoss {
		e.options, args = []adapters.Option{adapters.AcceptDataLoss}, append(args, "-accept-data-loss")
	}
	if a.scheme != "mongodb" {
		var l leaseLoad
		for i := range l.leasers {
			l.leasers[i], err = e.openLeaser(t.Context(), a)
			require.NoError(t, err)
		}
		// It takes the number 0 before the servers can, to see if the counter starts again.
		require.Eventually(t, func() bool { return l.step(0) }, patience, pause)
		loads, args = append(loads, &l), append(args, "-leaser", url)
	}
	if a.scheme != "zk" {
		var l linkLoad
		l.sites[0], l.sites[1] = startTwo(t, args...)
		loads = append(loads, &l)
	}
	return loads
}
