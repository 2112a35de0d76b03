package redisclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
)

// StartTimeout is how long a constructor waits for Redis.
const StartTimeout = 5 * time.Second

// replicaTimeout is above the second within which a new replica starts to confirm
// writes, and below the driver's default ReadTimeout.
const replicaTimeout = 1500 * time.Millisecond

// A Writer sends writes, and reports success only for one that a crash or a
// failover cannot undo. Goroutines may share it, and a copy shares its checks.
//
// It checks a server before the first write to it. The driver reconnects unseen,
// so each write also asks, in the same round trip, which server and connection
// took it. If either is new, the write succeeds only once another check has.
type Writer struct {
	Replicas int           // how many must confirm a write; 0 means one, if the primary has had any
	Timeout  time.Duration // and how long they have
	Touch    bool          // a write may succeed and change nothing: see touchLua
	Once     bool          // Do and Eval send their command as a [Once]

	client  redis.UniversalClient
	lossy   bool      // the caller accepts the loss of data
	servers *sync.Map // the latest check of each Cluster node, by address; of any other server, under ""
}

// NewWriter returns a Writer, unless the client can miss writes or a primary is
// set to lose them. A server that does not answer within StartTimeout is checked
// before the first write to it.
func NewWriter(ctx context.Context, client redis.UniversalClient, options []adapters.Option) (Writer, error) {
	ctx, cancel := context.WithTimeout(ctx, StartTimeout)
	defer cancel()
	w := Writer{Timeout: replicaTimeout, client: client, lossy: slices.Contains(options, adapters.AcceptDataLoss), servers: new(sync.Map)}
	if err := checkClient(ctx, client); err != nil || w.lossy {
		return w, err
	}
	refusal := func(node redis.Cmdable, addr string) error {
		if _, err := w.checked(ctx, node, addr, 0); errors.Is(err, adapters.ErrNotDurable) {
			return err
		}
		return nil // or an outage could hide another node's refusal
	}
	cluster, ok := client.(*redis.ClusterClient)
	if !ok {
		return w, refusal(client, "")
	}
	err := cluster.ForEachMaster(ctx, func(_ context.Context, node *redis.Client) error { return refusal(node, node.Options().Addr) })
	if !errors.Is(err, adapters.ErrNotDurable) { // the Cluster is down
		err = nil
	}
	return w, err
}

// checked returns a check of the server that is recent, and was made after the
// connection with the given ID was opened.
func (w *Writer) checked(ctx context.Context, node redis.Cmdable, addr string, connection int64) (server, error) {
	last := w.last(addr)
	if w.lossy || time.Now().Before(last.until) && connection <= last.newest {
		return last, nil
	}
	s, err := check(ctx, node, addr != "", last.note)
	if err != nil {
		w.expire(addr)
		return s, err
	}
	if s.newest = max(s.newest, connection); s.id == last.id {
		s.newest = max(s.newest, last.newest)
	}
	w.servers.Store(addr, s)
	return s, nil
}

func (w *Writer) last(addr string) server {
	stored, _ := w.servers.Load(addr)
	s, _ := stored.(server)
	return s
}

func (w *Writer) expire(addr string) {
	s := w.last(addr)
	s.until = time.Time{}
	w.servers.Store(addr, s)
}

// A Command is a Redis command, and the key that decides which server takes it.
type Command struct {
	Key string
	Cmd redis.Cmder
}

// Once is a command that is not sent again after a network error, because the
// second answer would hide what the first had changed.
type Once struct{ redis.Cmder }

// NoRetry is how go-redis asks.
func (Once) NoRetry() bool { return true }

// Do sends one command that changes key.
func (w *Writer) Do(ctx context.Context, key string, words ...any) *redis.Cmd {
	cmd := redis.NewCmd(ctx, words...)
	write := Command{key, cmd}
	if w.Once {
		write.Cmd = Once{cmd}
	}
	cmd.SetErr(w.Send(ctx, write))
	return cmd
}

// A Script is Lua source, and the name that Redis knows it by.
type Script struct{ source, hash string }

// NewScript returns the Script with that source.
func NewScript(source string) Script { return Script{source, redis.NewScript(source).Hash()} }

// Eval is Do for a script.
func (w *Writer) Eval(ctx context.Context, script Script, keys []string, args ...any) *redis.Cmd {
	words := append(make([]any, 0, 3+len(keys)+len(args)), "evalsha", script.hash, len(keys))
	for _, key := range keys {
		words = append(words, key)
	}
	words = append(words, args...)
	cmd := w.Do(ctx, keys[0], words...)
	if redis.HasErrorPrefix(cmd.Err(), "NOSCRIPT") {
		cmd = w.Do(ctx, keys[0], slices.Concat([]any{"eval", script.source}, words[2:])...)
	}
	return cmd
}

// Send sends the writes in one round trip, to all of a Cluster's nodes at once.
// It returns the first of their errors.
func (w *Writer) Send(ctx context.Context, writes ...Command) error {
	switch cluster, ok := w.client.(*redis.ClusterClient); {
	case w.lossy && w.Replicas == 0:
		return Plain(ctx, w.client, writes...)
	case ok:
		return w.route(ctx, cluster, writes)
	}
	return w.sendTo(ctx, w.client, "", false, writes...)
}

// Plain sends commands in one round trip, with no check and no wait.
func Plain(ctx context.Context, client redis.UniversalClient, commands ...Command) error {
	if len(commands) == 1 {
		return client.Process(ctx, commands[0].Cmd)
	}
	pipe := client.Pipeline()
	for _, c := range commands {
		_ = pipe.Process(ctx, c.Cmd) // it only queues the command
	}
	_, err := pipe.Exec(ctx)
	return err
}

// touchLua changes a key and changes it back. From Redis 7.2, WAIT passes over
// a command that changed nothing, though what that command found may have been
// left by a write that no replica has yet.
const touchLua = `
local ttl = redis.call('PTTL', KEYS[1])
if ttl == -2 then
	redis.call('SET', KEYS[1], '')
	return redis.call('DEL', KEYS[1])
end
redis.call('PEXPIRE', KEYS[1], ttl < 0 and 86400000 or ttl)
return ttl < 0 and redis.call('PERSIST', KEYS[1]) or 1`

func touch(ctx context.Context, key string) Command {
	return Command{key, redis.NewCmd(ctx, "eval", touchLua, 1, key)}
}

// sendTo sends writes to one server, where asking says that their slot is moving
// to it. Each write that is not confirmed is left with an error.
func (w *Writer) sendTo(ctx context.Context, node redis.Cmdable, addr string, asking bool, writes ...Command) (first error) {
	before, err := w.checked(ctx, node, addr, 0)
	if err != nil {
		for _, write := range writes {
			write.Cmd.SetErr(err)
		}
		return err
	}
	pipe, replicas := node.Pipeline(), w.Replicas
	if before.replicated {
		replicas = max(replicas, 1)
	}
	queue := func(c Command) redis.Cmder {
		if asking {
			pipe.Do(ctx, "asking")
		}
		c.Cmd.SetErr(nil)            // from an earlier try
		_ = pipe.Process(ctx, c.Cmd) // it only queues the command
		return c.Cmd
	}
	var touches []redis.Cmder
	for _, write := range writes {
		if queue(write); w.Touch && replicas > 0 {
			touches = append(touches, queue(touch(ctx, write.Key)))
		}
	}
	info, connection, wait := pipe.Info(ctx, "replication"), pipe.ClientID(ctx), redis.NewCmdResult(int64(0), nil)
	if replicas > 0 {
		wait = pipe.Do(ctx, "wait", replicas, w.Timeout.Milliseconds())
	}
	_, _ = pipe.Exec(ctx) // each command holds its own error

	var after server
	confirmed, err := wait.Int()
	if err == nil && !w.lossy {
		after, err = w.stillChecked(ctx, node, addr, info, connection.Val())
	}
	switch {
	case err != nil:
	case confirmed < replicas && (after.replicated || w.Replicas > 0): // unless it has just been retired
		err = fmt.Errorf("%d of %d replicas confirmed it within %v%s", confirmed, replicas, w.Timeout, w.wayOut(addr))
	case replicas == 0 && after.replicated:
		// The first replica has just come. If it confirms a later change, it has these too.
		if err = unconfirmed(w.sendTo(ctx, node, addr, asking, touch(ctx, writes[0].Key))); w.last(addr).id != after.id {
			err = errReplaced
		}
	}
	if err != nil {
		w.expire(addr)
	}
	for i, write := range writes {
		if write.Cmd.Err() == nil && touches != nil {
			write.Cmd.SetErr(unconfirmed(touches[i].Err()))
		}
		write.Cmd.SetErr(cmp.Or(write.Cmd.Err(), err))
		first = cmp.Or(first, write.Cmd.Err())
	}
	return first
}

var errReplaced = errors.New("the server that took it is not the primary")

// unconfirmed returns the error of a write whose touch has failed. It does not
// wrap err, or a redirection would be followed and the write made twice.
func unconfirmed(err error) error {
	if err == nil {
		return nil
	}
	return errors.New("waiting for replicas: " + err.Error())
}

// stillChecked returns a check of the server that took a write, given what the
// write learnt of it.
func (w *Writer) stillChecked(ctx context.Context, node redis.Cmdable, addr string, info *redis.StringCmd, connection int64) (server, error) {
	took := parseReplication(info.Val())
	if info.Err() != nil {
		return server{}, info.Err()
	} else if took != w.last(addr).replication {
		w.expire(addr)
	}
	s, err := w.checked(ctx, node, addr, connection)
	if err == nil && (s.id != took.id || !took.primary) {
		err = errReplaced
	}
	return s, err
}

func (w *Writer) wayOut(addr string) string {
	switch {
	case w.Replicas > 0:
		return ""
	case addr != "":
		return "; if a node has gone for good, run CLUSTER FORGET for it on " + addr + " and the other nodes"
	}
	return "; if the last replica has gone for good, run SET " + noteKey + " 0"
}
