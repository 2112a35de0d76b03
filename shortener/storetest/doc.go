// Package storetest checks an implementation of [shortener.Store] or
// [shortener.Leaser] against its contract.
//
// Call [TestStore] or [TestLeaser] from a test, with a function that sets up an
// empty [Engine]. Each check is a subtest with an engine of its own. The checks
// cover exact round trips, races that must have one winner, a second client,
// conditional edits, retention and sweeping, lists, reopening, and an outage.
// None writes more than 1,200 records.
//
//	func TestStore(t *testing.T) {
//		storetest.TestStore(t, func(t *testing.T) storetest.Engine[shortener.Store] {
//			return storetest.Engine[shortener.Store]{Client: newEmptyStore(t)}
//		})
//	}
//
// The suite is itself tested against stores that are broken on purpose, one
// for each mistake that it claims to catch.
package storetest
