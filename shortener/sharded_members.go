package shortener

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Each shard holds a note of the members, as a record whose code no link can
// have. Its URL is a list of words: the shard's own name, a state, and the names of all
// the shards that may hold links. The state is the ring's fingerprint, or one
// of these.
const (
	membersCode = ".members"

	stateMoving = "moving"
	stateLeft   = "left"
)

func noteText(name, state string, members []string) string {
	return strings.Join(append([]string{name, state}, members...), " ")
}

func noteRecord(text string) Record {
	start, end := time.UnixMilli(0).UTC(), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	return Record{Link: Link{Code: membersCode, URL: text, Created: start, Expires: end}, Revision: randomUint64(), KeepUntil: end}
}

// readNote returns a shard's note, or the zero Record if it has none.
func readNote(ctx context.Context, name string, store Store) (Record, error) {
	r, err := store.Get(ctx, membersCode)
	if errors.Is(err, ErrNotFound) || err == nil && r.isTombstone() {
		return Record{}, nil
	}
	return r, inShard(name, err)
}

func writeNote(ctx context.Context, name string, store Store, note Record) error {
	_, err := upsert(ctx, store, note, func(Record) (Record, error) { return note, nil })
	return inShard(name, err)
}

// checkNote returns ErrMembers unless a shard still has the members that s was
// opened with.
func (s *ShardedStore) checkNote(ctx context.Context, name string) error {
	switch held, err := readNote(ctx, name, s.shards[name]); {
	case err != nil:
		return err
	case held.URL == "":
		return fmt.Errorf("%w: shard %q has no note of its members, so it is new or has been wiped", ErrMembers, name)
	case held.URL != s.notes[name]:
		return fmt.Errorf("%w: shard %q has the note %q, not %q", ErrMembers, name, held.URL, s.notes[name])
	}
	return nil
}

// initNotes gives a note to each shard that lacks one, if no shard has a link or
// another note. Servers that start together may all do so, and the next start
// finishes what one left half done.
func (s *ShardedStore) initNotes(ctx context.Context) error {
	var blank []string
	for _, name := range s.names {
		switch held, err := readNote(ctx, name, s.shards[name]); {
		case err != nil:
			return err
		case held.URL == "":
			blank = append(blank, name)
		case held.URL != s.notes[name]:
			return s.checkNote(ctx, name)
		}
	}
	if len(blank) == 0 {
		return nil
	}
	for _, name := range s.names {
		for r, err := range s.shards[name].All(ctx) {
			if err != nil || r.Code != membersCode {
				return inShard(name, err)
			}
		}
	}
	for _, name := range blank {
		note := noteRecord(s.notes[name])
		_, err := upsert(ctx, s.shards[name], note, func(held Record) (Record, error) {
			if held.isTombstone() {
				return note, nil
			}
			return held, nil // another server came first
		})
		if err != nil {
			return inShard(name, err)
		}
	}
	return nil
}
