package shortener

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// tombstoneTime is the KeepUntil of a record that a rebalance has removed.
var tombstoneTime = time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)

// tombstone returns the record that replaces r until the store drops it.
func tombstone(r Record) Record {
	r.Revoked, r.KeepUntil = true, tombstoneTime
	return r
}

func (r *Record) isTombstone() bool { return r.KeepUntil.Equal(tombstoneTime) }

// Rebalance makes members the shards of a [ShardedStore], and empties those that
// are leaving. It reads every record, moves only those whose shard has changed,
// and returns how many it moved. To shard a plain store, give it in either list.
//
// Every current member must be in one of the lists, and no store may have two
// names. Otherwise Rebalance fails and changes nothing. For a shard that is lost
// for good, give an empty store under its name.
//
// Stop the servers first, and run one rebalance at a time. A server that is
// left running gets [ErrMembers] for writes and for links that have moved.
// A record is written to its new shard before it leaves the old, so Rebalance
// can be stopped at any point and run again. [OpenSharded] refuses the shards
// until every record is in place.
func Rebalance(ctx context.Context, members []Shard, leaving ...Shard) (moved int, err error) {
	s, err := newSharded(members)
	if err != nil {
		return 0, err
	}
	stores, err := byName(slices.Concat(members, leaving))
	if err != nil {
		return 0, err
	}
	names := slices.Sorted(maps.Keys(stores))
	if err := beginMove(ctx, stores, names); err != nil {
		return 0, err
	}

	for _, name := range names {
		n, err := eachLink(ctx, stores[name], func(ctx context.Context, r Record) (bool, error) {
			owner := s.owner(r.Code)
			if owner == name {
				return false, nil
			}
			return true, move(ctx, stores[owner], stores[name], r)
		})
		if moved += n; err == nil {
			_, err = sweep(ctx, stores[name], tombstoneTime)
		}
		if err != nil {
			return moved, fmt.Errorf("shortener: moving links from shard %q: %w", name, err)
		}
	}

	for _, name := range names {
		text, stays := s.notes[name]
		if !stays {
			text = noteText(name, stateLeft, nil)
		}
		if err := writeNote(ctx, name, stores[name], noteRecord(text)); err != nil {
			return moved, err
		}
	}
	return moved, nil
}

// beginMove checks that no shard with links is left out, and closes them all
// to servers.
func beginMove(ctx context.Context, stores map[string]Store, names []string) error {
	before := map[string]Record{}
	for _, name := range names {
		note, err := readNote(ctx, name, stores[name])
		if err != nil {
			return err
		}
		before[name] = note
		words := strings.Fields(note.URL)
		for _, member := range words[min(2, len(words)):] {
			if stores[member] == nil {
				return fmt.Errorf("shortener: shard %q may hold links; give it as a member or as leaving", member)
			}
		}
	}
	written := map[string]string{} // the shard's name, by the text of its note
	for _, name := range names {
		text := noteText(name, stateMoving, names)
		if err := writeNote(ctx, name, stores[name], noteRecord(text)); err != nil {
			return err
		}
		written[text] = name
	}
	// Moving a record from a store to itself would remove it. One store under two
	// names shows itself here: its second note has replaced its first.
	for _, name := range names {
		note, err := readNote(ctx, name, stores[name])
		switch other, ours := written[note.URL]; {
		case err != nil:
			return err
		case !ours:
			return fmt.Errorf("%w: another rebalance has given shard %q the note %q", ErrMembers, name, note.URL)
		case other != name:
			err := fmt.Errorf("shortener: one store has two names, %q and %q: %w", name, other, ErrMembers)
			return errors.Join(err, restoreNotes(ctx, stores, before))
		}
	}
	return nil
}

// restoreNotes gives each store the note that it had, or none.
func restoreNotes(ctx context.Context, stores map[string]Store, notes map[string]Record) (err error) {
	for name, note := range notes {
		if note.URL == "" {
			note = tombstone(noteRecord(noteText(name, stateLeft, nil)))
		}
		err = errors.Join(err, writeNote(ctx, name, stores[name], note))
	}
	for name, note := range notes {
		if note.URL == "" {
			_, failure := sweep(ctx, stores[name], tombstoneTime)
			err = errors.Join(err, inShard(name, failure))
		}
	}
	return err
}

// move writes r to dst, and then marks it in src to be dropped.
func move(ctx context.Context, dst, src Store, r Record) error {
	_, err := modify(ctx, src, r, func(held Record) (Record, error) {
		if !held.keptAt(time.Now()) {
			return held, nil
		}
		return tombstone(held), merge(ctx, dst, held)
	})
	if errors.Is(err, ErrNotFound) {
		return nil // the engine has dropped it already
	}
	return err
}
