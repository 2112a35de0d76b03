package redisclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
)

// noteKey holds 1 once a primary has had a replica, and 0 once an operator has
// retired the last. Outside a Cluster, a restart makes Redis itself forget.
const noteKey = "sysalgo:replicas"

// CheckInterval is the longest that a check is trusted, since CONFIG SET can
// change a running server. Only tests change it.
var CheckInterval = time.Second

// A server is what a check learnt of a Redis that keeps what it acknowledges.
type server struct {
	replication
	replicated bool   // it has, or has had, a replica that could be promoted
	note       string // what noteKey should hold, even if this user may not read it
	newest     int64  // a connection with a greater ID was opened after the check
	until      time.Time
}

// A replication is the part of INFO that every write reads.
type replication struct {
	id       string // changes when the server restarts or is promoted
	primary  bool
	followed bool // by a replica, other than one that is still being filled
}

func parseReplication(info string) replication {
	return replication{Field(info, "master_replid"), Field(info, "role") == "master", strings.Contains(info, ",state=online,")}
}

// Field returns one value from the reply to INFO.
func Field(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// check reads a server's settings, and finds whether it has had a replica. note
// is that of the previous check at the same address.
func check(ctx context.Context, node redis.Cmdable, clustered bool, note string) (server, error) {
	pipe := node.Pipeline()
	report, config, id := pipe.Info(ctx, "all"), pipe.ConfigGet(ctx, "*appendfsync*"), pipe.ClientID(ctx)
	var known *redis.StringCmd
	if clustered {
		known = pipe.ClusterNodes(ctx)
	} else {
		known = pipe.Get(ctx, noteKey)
	}
	_, _ = pipe.Exec(ctx) // each command holds its own error, and CONFIG and CLIENT may be forbidden
	info, err := report.Result()
	if redis.IsPermissionError(err) || redis.HasErrorPrefix(err, "unknown command") {
		return server{}, refuse("its settings cannot be read, so let this user call INFO")
	}
	noteForbidden := !clustered && redis.IsPermissionError(known.Err())
	if err == nil && !noteForbidden && !errors.Is(known.Err(), redis.Nil) {
		err = known.Err()
	}
	if err != nil {
		return server{}, err
	}
	if changes := unsafeSettings(info, config.Val()); len(changes) > 0 {
		return server{}, refuse("on port " + Field(info, "tcp_port") + ", set " + strings.Join(changes, ", "))
	}
	s := server{replication: parseReplication(info), newest: id.Val(), until: time.Now().Add(CheckInterval)}
	promoted := strings.Trim(Field(info, "master_replid2"), "0") != ""
	// Only a replica sends PSYNC. A backup by redis-cli sends SYNC.
	replicaLeft := strings.Contains(info, "cmdstat_psync:") && Field(info, "connected_slaves") == "0"
	switch {
	case !s.primary: // it refuses the write itself, which tells the driver to look for the primary
	case clustered:
		s.replicated = s.followed || hasClusterReplica(known.Val(), promoted)
	case s.followed:
		if s.replicated, s.note = true, "1"; known.Val() != s.note && !noteForbidden {
			node.Set(ctx, noteKey, s.note, 0) // if this fails, the next check tries again
		}
	default:
		s.note = cmp.Or(known.Val(), note)
		s.replicated = s.note != "0" && (s.note != "" || promoted || replicaLeft)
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

// hasClusterReplica reports whether the node that gave the table has a replica,
// up or down. A primary that it replaced counts, since it will come back as one.
func hasClusterReplica(table string, promoted bool) bool {
	self, all := Nodes(table)
	return slices.ContainsFunc(all, func(n Node) bool {
		replaced := n.Primary == "-" && len(n.Slots) == 0 && (promoted || strings.Contains(n.Flags, "fail"))
		return n.Primary == self.ID || replaced
	})
}
