package shortener

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Each shard holds a note of the members, as a record whose code no link can
// have. Its URL is words: the shard's own name, a state, and the names of all
// the shards that may hold links. The state is the ring's fingerprint, or one
// of these.
const (
	membersCode = ".members"

	stateMoving = "moving"
	stateLeft   = "left"
)

func note(name, state string, members []string) string {
	return strings.Join(append([]string{name, state}, members...), " ")
}

func noteRecord(text string) Record {
	start, end := time.UnixMilli(0).UTC(), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	return Record{Link: Link{Code: membersCode, URL: text, Created: start, Expires: end}, KeepUntil: end}
}

// readNote returns a shard's note, or "" if it has none.
func readNote(ctx context.Context, name string, store Store) (string, error) {
	r, err := store.Get(ctx, membersCode)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return r.URL, inShard(name, err)
}

func writeNote(ctx context.Context, name string, store Store, text string) error {
	held, _, err := create(ctx, store, noteRecord(text))
	for err == nil && held.URL != text {
		held, _, err = swap(ctx, store, held.Revision, noteRecord(text))
	}
	return inShard(name, err)
}

// expectNote returns ErrMembers unless a shard's note is want.
func expectNote(ctx context.Context, name string, store Store, want string) error {
	switch text, err := readNote(ctx, name, store); {
	case err != nil:
		return err
	case text == "":
		return fmt.Errorf("%w: shard %q has no note of its members, so it is new or has been wiped", ErrMembers, name)
	case text != want:
		return fmt.Errorf("%w: shard %q has the note %q, not %q", ErrMembers, name, text, want)
	}
	return nil
}

// confirm checks that a shard still has the members that s was opened with.
func (s *ShardedStore) confirm(ctx context.Context, name string) error {
	return expectNote(ctx, name, s.shards[name], s.notes[name])
}

// adopt gives a note to each shard that lacks one, if no shard has a link or
// another note. Servers that start together may all do so, and the next start
// finishes what one left half done.
func (s *ShardedStore) adopt(ctx context.Context) error {
	var blank []string
	for _, name := range s.names {
		switch text, err := readNote(ctx, name, s.shards[name]); {
		case err != nil:
			return err
		case text == "":
			blank = append(blank, name)
		case text != s.notes[name]:
			return s.confirm(ctx, name)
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
		if _, _, err := create(ctx, s.shards[name], noteRecord(s.notes[name])); err != nil {
			return inShard(name, err)
		}
	}
	return nil
}
