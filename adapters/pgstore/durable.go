package pgstore

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/adapters"
)

const (
	// backupTools matches the clients that stream the log but are never promoted.
	backupTools = `'^(pg_basebackup|pg_receivewal|barman)'`

	// standbyAttached needs no privilege: every role sees a sender's process ID,
	// name and database. Only logical replication has a database.
	standbyAttached = `EXISTS (SELECT FROM pg_stat_get_wal_senders() AS sender, pg_stat_get_activity(sender.pid) AS client
		WHERE client.datid IS NULL AND client.application_name !~ ` + backupTools + `)`

	asyncStandby = "a standby is asynchronous: name it in synchronous_standby_names " +
		"(if it has gone for good, restart this program)"

	// findFault gives the setting to change, or NULL if a commit is durable.
	findFault = `CASE
	WHEN current_setting('fsync') = 'off' THEN 'set fsync = on'
	WHEN current_setting('full_page_writes') = 'off' THEN 'set full_page_writes = on'
	WHEN current_setting('synchronous_commit') = 'off' THEN 'set synchronous_commit = on'
	WHEN EXISTS (SELECT FROM pg_class WHERE oid IN (to_regclass({links name}), to_regclass({counter name})) AND relpersistence <> 'p')
		THEN 'a table is unlogged: run ALTER TABLE ... SET LOGGED on ' || {links name} || ' and ' || {counter name}
	WHEN current_setting('synchronous_standby_names') <> '' THEN
		CASE WHEN current_setting('synchronous_commit') IN ('local', 'remote_write') THEN 'set synchronous_commit = on' END
	WHEN ` + standbyAttached + ` THEN '` + asyncStandby + `'
	ELSE (SELECT 'the standby of the slot ' || slot_name || ' is asynchronous: name it in synchronous_standby_names, or drop the slot'
		FROM pg_get_replication_slots()
		WHERE slot_type = 'physical' AND NOT active AND restart_lsn IS NOT NULL AND slot_name !~ ` + backupTools + ` LIMIT 1)
	END`

	// ifDurable is the condition on which every write goes ahead.
	ifDurable = "(SELECT fault IS NULL FROM engine)"
)

// A guard makes each write check the server's settings in the same statement,
// since they can be reloaded, and a standby can attach, at any moment.
type guard struct {
	// The SQL that finds a fault, and the same for a server known to have a standby.
	fault, faultWithStandby string
	// hadStandby is the last server seen with an asynchronous standby. One that
	// has no slot leaves no trace when it drops away, but may still be promoted.
	hadStandby atomic.Pointer[server]
}

func newGuard(names *strings.Replacer, acceptLoss bool) *guard {
	if acceptLoss {
		return &guard{fault: "NULL::text"}
	}
	return &guard{
		fault:            names.Replace(findFault),
		faultWithStandby: names.Replace(strings.Replace(findFault, standbyAttached, "true", 1)),
	}
}

// wrap returns a statement whose one row is the server's fault and the number
// that write returns. Either may be NULL.
func (g *guard) wrap(write string, on server) string {
	fault := g.fault
	if had := g.hadStandby.Load(); had != nil && had.started == on.started {
		fault = g.faultWithStandby
	}
	return "WITH engine AS (SELECT " + fault + " AS fault), written AS (" + write + ") " +
		"SELECT fault, (SELECT * FROM written), " + showWarnings + " FROM engine"
}

// refuse returns the error for a fault that a statement from wrap has found.
func (g *guard) refuse(fault string, on server) error {
	if fault == asyncStandby {
		g.hadStandby.Store(&on)
	}
	return fmt.Errorf("%w: %s", adapters.ErrNotDurable, fault)
}
