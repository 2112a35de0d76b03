package engine

import (
	"bytes"
	"encoding/binary"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// Mongo starts MongoDB as a replica set of one, so that majority writes and
// the driver's retries work as they do in production. The arguments are added
// to its command line.
func Mongo(t T, args ...string) *Server {
	t.Helper()
	s := startMember(t, args)
	s.ready = "transition to primary complete"
	_, err := callMongo(s.Addr, bsonDocument("replSetInitiate"))
	if err == nil {
		err = s.awaitLog(s.ready)
	}
	if err != nil {
		t.Fatalf("engine: starting a MongoDB replica set: %v", err)
	}
	return s
}

// MongoGroup starts a replica set of three, which holds an election when its
// primary has been silent for timeout.
func MongoGroup(t T, timeout time.Duration) *Group {
	t.Helper()
	g := &Group{leads: func(s *Server) bool { return s.mongoIs("isWritablePrimary") }}
	var members [][]byte
	for i := range 3 {
		s := startMember(t, nil)
		g.Nodes = append(g.Nodes, s)
		members = append(members, bsonDocument(strconv.Itoa(i), bsonInt("_id", int64(i)), bsonString("host", s.Addr)))
	}
	g.URL = "mongodb://" + hosts(g.Nodes) + "/?replicaSet=rs"
	settings := bsonDocument("settings",
		bsonInt("electionTimeoutMillis", timeout.Milliseconds()), bsonInt("heartbeatIntervalMillis", timeout.Milliseconds()/5))
	config := bsonDocument("replSetInitiate", bsonString("_id", "rs"), bsonArray("members", members...), settings)
	if _, err := callMongo(g.Nodes[0].Addr, config); err != nil {
		t.Fatalf("engine: starting a MongoDB replica set: %v", err)
	}
	for _, s := range g.Nodes {
		s.mustAwait("the replica set to form", func() bool { return g.leads(s) || s.mongoIs("secondary") })
	}
	// A member has no vote until the primary has seen that it is filled.
	g.Nodes[0].mustAwait("every member to have a vote", func() bool {
		status, err := callMongo(g.Primary().Addr, bsonInt("replSetGetStatus", 1))
		return err == nil && bytes.Contains(status, []byte("\x10votingMembersCount\x00\x03"))
	})
	return g
}

func startMember(t T, args []string) *Server {
	t.Helper()
	s := MongoStandalone(t, append([]string{"--replSet", "rs", "--oplogSize", "64"}, args...)...)
	s.URL += "?replicaSet=rs"
	return s
}

// MongoStandalone starts MongoDB with no replica set.
func MongoStandalone(t T, args ...string) *Server {
	t.Helper()
	program := findProgram(t, "mongod", "MongoDB (conda-forge: mongodb) and put mongod on PATH")
	s := &Server{t: t, dir: t.TempDir(), ready: "waiting for connections"}
	s.start(func(port string) {
		all := append([]string{
			"--bind_ip", loopback, "--port", port, "--dbpath", s.dir,
			"--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false",
		}, args...)
		if runtime.GOOS != "windows" {
			all = append(all, "--nounixsocket")
		}
		s.URL = "mongodb://" + s.Addr + "/"
		s.command = func() *exec.Cmd { return exec.Command(program, all...) }
	})
	return s
}

// mongoIs reports whether a field of the server's reply to hello is true.
func (s *Server) mongoIs(field string) bool {
	reply, err := callMongo(s.Addr, bsonInt("hello", 1))
	return err == nil && bytes.Contains(reply, bsonField(0x08, field, []byte{1}))
}

// callMongo sends a command of one field to the admin database, as an OP_MSG,
// and returns the bytes of the reply. This module does without the driver.
func callMongo(addr string, command []byte) ([]byte, error) {
	const opMsg = 2013
	body := bsonFields(command, bsonString("$db", "admin"))
	var message []byte
	// The length, request ID, ID replied to, operation and flags.
	for _, word := range []uint32{uint32(5*4 + 1 + len(body)), 1, 0, opMsg, 0} {
		message = binary.LittleEndian.AppendUint32(message, word)
	}
	message = append(message, 0) // a section of one document

	conn, err := dial(addr)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if _, err := conn.Write(append(message, body...)); err != nil {
		return nil, err
	}
	var size uint32
	if err := binary.Read(conn, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(conn, int64(size)-4))
}

func bsonField(kind byte, name string, value []byte) []byte {
	return slices.Concat([]byte{kind}, []byte(name), []byte{0}, value)
}

func bsonFields(fields ...[]byte) []byte {
	body := append(slices.Concat(fields...), 0)
	return append(binary.LittleEndian.AppendUint32(nil, uint32(4+len(body))), body...)
}

func bsonString(name, s string) []byte {
	return bsonField(0x02, name, append(binary.LittleEndian.AppendUint32(nil, uint32(len(s)+1)), s+"\x00"...))
}

func bsonDocument(name string, fields ...[]byte) []byte {
	return bsonField(0x03, name, bsonFields(fields...))
}

func bsonArray(name string, items ...[]byte) []byte {
	return bsonField(0x04, name, bsonFields(items...))
}

func bsonInt(name string, n int64) []byte {
	return bsonField(0x12, name, binary.LittleEndian.AppendUint64(nil, uint64(n)))
}
