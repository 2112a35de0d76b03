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

// movedAway is the KeepUntil of a record that has gone to another shard.
var movedAway = time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)

// Rebalance makes members the shards of a [ShardedStore], and empties those
// that are leaving. It reads every record once, moves only those whose owner
// has changed, and returns how many it moved. It also shards a plain store, if
// that is given as a member or as leaving.
//
// Every present member must be in one list or the other. For a shard that is
// lost for good, give an empty store in its name.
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
			_, err = sweep(ctx, stores[name], movedAway)
		}
		if err != nil {
			return moved, fmt.Errorf("shortener: moving links from shard %q: %w", name, err)
		}
	}

	for _, name := range names {
		text, stays := s.notes[name]
		if !stays {
			text = note(name, stateLeft, nil)
		}
		if err := writeNote(ctx, name, stores[name], text); err != nil {
			return moved, err
		}
	}
	return moved, nil
}

// beginMove checks that no shard with links is left out, and closes them all
// to servers.
func beginMove(ctx context.Context, stores map[string]Store, names []string) error {
	for _, name := range names {
		text, err := readNote(ctx, name, stores[name])
		if err != nil {
			return err
		}
		words := strings.Fields(text)
		for _, member := range words[min(2, len(words)):] {
			if stores[member] == nil {
				return fmt.Errorf("shortener: shard %q may hold links; give it as a member or as leaving", member)
			}
		}
	}
	for _, name := range names {
		if err := writeNote(ctx, name, stores[name], note(name, stateMoving, names)); err != nil {
			return err
		}
	}
	// Moving a record from a store to itself would remove it.
	for _, name := range names {
		err := expectNote(ctx, name, stores[name], note(name, stateMoving, names))
		if errors.Is(err, ErrMembers) {
			return fmt.Errorf("shortener: one store has two names, or another rebalance is running: %w", err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// move writes r to dst, and then marks it in src to be dropped.
func move(ctx context.Context, dst, src Store, r Record) error {
	for r.keptAt(time.Now()) { // round again if r changed under us
		if err := merge(ctx, dst, r); err != nil {
			return err
		}
		r.Revoked, r.KeepUntil = true, movedAway
		var err error
		if r, _, err = swap(ctx, src, r.Revision, r); errors.Is(err, ErrNotFound) {
			return nil // the engine has dropped it already
		} else if err != nil {
			return err
		}
	}
	return nil
}
