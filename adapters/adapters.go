// Package adapters holds the one option that the adapters in this module share.
//
// An adapter checks its engine before it trusts it, and refuses one that is set
// to lose writes that it has acknowledged. The error names the setting to change.
package adapters

import "errors"

// An Option changes what an adapter asks of its engine.
type Option int

// AcceptDataLoss makes an adapter work on an engine that may lose acknowledged
// writes in a crash, in a failover or when memory runs short. It suits tests,
// and data that can be made again.
const AcceptDataLoss Option = 1

// ErrNotDurable means that an engine was refused because it is set to lose
// acknowledged writes.
var ErrNotDurable = errors.New("the engine is set to lose data")
