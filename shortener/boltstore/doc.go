// Package boltstore keeps a shortener's links in one file, with bbolt.
//
// A write returns once it is on disk. Syncing the disk is most of its cost, so
// writes share commits: while one commit is under way the writers that arrive
// queue up, and one of them then commits the whole queue. There is no timer,
// so a lone writer never waits for others.
//
// bbolt has no checksums on its pages. This package adds one to each record,
// and checks the file's structure when it opens it, so that damage is an error
// and never a wrong redirect. A copy that was made while the file was being
// written is either whole or refused: use [Store.WriteTo] for a backup. If the
// file is deleted, replaced or overwritten under a store, writes fail, and so
// does [Store.Ping].
//
// One process has the file at a time. For several servers, use a store from
// the adapters module.
package boltstore
