package redisclient

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
)

// noteKey holds how many replicas a primary has had, and its replication ID.
// Redis itself forgets a replica that drops away, except in a Cluster.
const noteKey = "sysalgo:replicas"

// CheckInterval is the longest that a check is trusted, since CONFIG SET can
// change a running server. Only tests change it.
var CheckInterval = time.Second

// A server is what a check learnt of a Redis that keeps what it acknowledges.
type server struct {
	replication
	replicas int    // how many must confirm a write
	note     string // what noteKey should hold
	newest   int64  // a connection with a greater ID was opened after the check
	until    time.Time
}

// A replication is the part of INFO that every write reads.
type replication struct {
	id      string // changes when the server restarts or is promoted
	primary bool
	online  int // replicas that follow it, not counting one that is still being filled
}

func parseReplication(info string) replication {
	return replication{Field(info, "master_replid"), Field(info, "role") == "master", strings.Count(info, ",state=online,")}
}

// Field returns one value from the reply to INFO.
func Field(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// check reads a server's settings and counts its replicas. last is the previous
// check at that address, or the zero server.
func check(ctx context.Context, node redis.Cmdable, clustered bool, last server) (server, error) {
	pipe := node.Pipeline()
	info, config, id := pipe.Info(ctx), pipe.ConfigGet(ctx, "*appendfsync*"), pipe.ClientID(ctx)
	var known *redis.StringCmd
	if clustered {
		known = pipe.ClusterNodes(ctx)
	} else {
		known = pipe.Get(ctx, noteKey)
	}
	_, _ = pipe.Exec(ctx) // each command holds its own error, and CONFIG and CLIENT may be forbidden
	switch err := info.Err(); {
	case redis.IsPermissionError(err) || redis.HasErrorPrefix(err, "unknown command"):
		return server{}, refuse("its settings cannot be read, so let this user call INFO")
	case err != nil:
		return server{}, err
	}
	if err := known.Err(); err != nil && !errors.Is(err, redis.Nil) && (clustered || !redis.IsPermissionError(err)) {
		return server{}, err
	}
	s := server{replication: parseReplication(info.Val()), note: last.note, newest: id.Val(), until: time.Now().Add(CheckInterval)}
	if changes := unsafeSettings(info.Val(), config.Val()); len(changes) > 0 {
		return server{}, refuse("on port " + Field(info.Val(), "tcp_port") + ", set " + strings.Join(changes, ", "))
	}
	former := strings.Trim(Field(info.Val(), "master_replid2"), "0") // empty unless it was promoted
	switch {
	case !s.primary: // it refuses the write itself, which tells the driver to look for the primary
		return s, nil
	case clustered:
		s.replicas = max(s.online, clusterReplicas(known.Val(), former != ""))
		return s, nil
	case known.Err() == nil:
		s.note = known.Val()
	}
	var by string
	switch _, _ = fmt.Sscan(s.note, &s.replicas, &by); { // an operator writes the number alone
	case s.note == "" && Field(info.Val(), "repl_backlog_active") != "1":
		return s, nil // Redis keeps a backlog from the moment that a replica connects
	case s.note == "" && (last.id == "" || former != ""):
		s.replicas = 1 // the replica left before any check saw it
	case former != "" && strings.Trim(by, "0") == former:
		s.replicas = max(s.replicas-1, 1) // it was one of the replicas that the note counts
	}
	s.replicas = max(s.replicas, s.online)
	if s.note = fmt.Sprint(s.replicas, " ", s.id); s.note != known.Val() && !redis.IsPermissionError(known.Err()) {
		node.Set(ctx, noteKey, s.note, 0) // if this fails, the next check tries again
	}
	return s, nil
}

func refuse(remedy string) error {
	return fmt.Errorf("%w: %s; or pass adapters.AcceptDataLoss", adapters.ErrNotDurable, remedy)
}

// unsafeSettings returns the lines of redis.conf that a server lacks.
func unsafeSettings(info string, config map[string]string) (changes []string) {
	if Field(info, "aof_enabled") != "1" {
		changes = append(changes, "appendonly yes")
	}
	if value, ok := config["appendfsync"]; ok && value != "always" {
		changes = append(changes, "appendfsync always")
	}
	if config["no-appendfsync-on-rewrite"] == "yes" {
		changes = append(changes, "no-appendfsync-on-rewrite no")
	}
	if Field(info, "maxmemory_policy") != "noeviction" {
		changes = append(changes, "maxmemory-policy noeviction")
	}
	return changes
}

// A Node is a line of the reply to CLUSTER NODES.
type Node struct {
	ID, Flags, Primary string
	Slots              []string
}

// Nodes parses the reply to CLUSTER NODES. self is the node that gave it.
func Nodes(table string) (self Node, all []Node) {
	const id, flags, primary, firstSlot = 0, 2, 3, 8
	for line := range strings.Lines(table) {
		if f := strings.Fields(line); len(f) >= firstSlot {
			if all = append(all, Node{f[id], f[flags], f[primary], f[firstSlot:]}); strings.Contains(f[flags], "myself") {
				self = all[len(all)-1]
			}
		}
	}
	return self, all
}

// clusterReplicas counts the replicas, up or down, of the node that gave the
// table. The least is 1 while a primary that was replaced has yet to come back.
func clusterReplicas(table string, promoted bool) int {
	self, all := Nodes(table)
	count, least := 0, 0
	for _, n := range all {
		if n.Primary == self.ID {
			count++
		} else if n.Primary == "-" && len(n.Slots) == 0 && (promoted || strings.Contains(n.Flags, "fail")) {
			least = 1
		}
	}
	return max(count, least)
}
