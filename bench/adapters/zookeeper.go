package adaptersbench

import (
	"io"
	"log"
	"strconv"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/sysalgo/sysalgo/adapters/zklease"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func compareLeases(s *measure.Session) {
	const size = 1_000_000
	conn, _, err := zk.Connect([]string{engine.ZooKeeper(s).Addr}, 30*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	s.Check(err)
	s.Cleanup(conn.Close)
	leaser, err := zklease.New(conn, "/ours")
	s.Check(err)
	_, err = conn.Create("/bare", []byte("0"), zk.FlagPersistent, zk.WorldACL(zk.PermAll))
	s.Check(err)

	paired(s, measure.Figure{Name: "Lease/engine=ZooKeeper", AtMost: target, Note: "The bare call is a Get and a versioned Set."},
		func(int) error {
			_, err := leaser.Lease(ctx, size)
			return err
		},
		caller{bare, func(int) error {
			data, stat, err := conn.Get("/bare")
			if err != nil {
				return err
			}
			start, err := strconv.ParseUint(string(data), 10, 64)
			if err != nil {
				return err
			}
			_, err = conn.Set("/bare", strconv.AppendUint(nil, start+size, 10), stat.Version)
			return err
		}})
}
