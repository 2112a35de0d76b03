package engine

import (
	"bytes"
	"encoding/binary"
	"io"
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
	s.callMongo(bsonDocument("replSetInitiate"))
	s.awaitLog(s.ready)
	return s
}

// MongoGroup starts a replica set of three, which holds an election when its
// primary has been silent for timeout.
func MongoGroup(t T, timeout time.Duration) *Group {
	t.Helper()
	g := &Group{leads: func(s *Server) bool {
		return bytes.Contains(s.callMongo(bsonInt("hello", 1)), bsonField(typeBool, "isWritablePrimary", []byte{1}))
	}}
	var members [][]byte
	for i := range 3 {
		s := startMember(t, nil)
		g.Nodes = append(g.Nodes, s)
		members = append(members, bsonDocument(strconv.Itoa(i), bsonInt("_id", int64(i)), bsonString("host", s.Addr)))
	}
	g.URL = "mongodb://" + hosts(g.Nodes) + "/?replicaSet=rs"
	settings := bsonDocument("settings",
		bsonInt("electionTimeoutMillis", timeout.Milliseconds()), bsonInt("heartbeatIntervalMillis", timeout.Milliseconds()/5))
	g.Nodes[0].callMongo(bsonDocument("replSetInitiate", bsonString("_id", "rs"), bsonField(typeArray, "members", bsonFields(members...)), settings))
	// A member has no vote until the primary has seen that it is filled.
	g.Nodes[0].await("every member to have a vote", func() bool {
		return bytes.Contains(g.Primary().callMongo(bsonInt("replSetGetStatus", 1)), bsonField(typeInt32, "votingMembersCount", []byte{3}))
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
	s := newServer(t, "waiting for connections")
	s.URL = "mongodb://" + s.Addr + "/"
	usual := []string{
		"--bind_ip", loopback, "--port", s.port, "--dbpath", s.dir,
		"--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false",
	}
	if runtime.GOOS != "windows" {
		usual = append(usual, "--nounixsocket")
	}
	return s.start(program, append(usual, args...)...)
}

// callMongo sends a command of one field to the admin database, as an OP_MSG,
// and returns the bytes of the reply. After a failure there are none. This module
// does without the driver.
func (s *Server) callMongo(command []byte) []byte {
	const opMsg = 2013
	body := bsonFields(command, bsonString("$db", "admin"))
	var message []byte
	// The length, request ID, ID replied to, operation and flags.
	for _, word := range []uint32{uint32(5*4 + 1 + len(body)), 1, 0, opMsg, 0} {
		message = binary.LittleEndian.AppendUint32(message, word)
	}
	message = append(message, 0) // a section of one document

	conn, err := s.dial()
	if err != nil {
		return nil
	}
	defer conn.Close()
	var size uint32
	_, _ = conn.Write(append(message, body...))
	_ = binary.Read(conn, binary.LittleEndian, &size)
	reply, _ := io.ReadAll(io.LimitReader(conn, int64(size)-4))
	return reply
}

// The types of BSON's fields.
const typeString, typeDocument, typeArray, typeBool, typeInt32, typeInt64 = 0x02, 0x03, 0x04, 0x08, 0x10, 0x12

func bsonField(kind byte, name string, value []byte) []byte {
	return slices.Concat([]byte{kind}, []byte(name), []byte{0}, value)
}

func bsonFields(fields ...[]byte) []byte {
	body := append(slices.Concat(fields...), 0)
	return append(binary.LittleEndian.AppendUint32(nil, uint32(4+len(body))), body...)
}

func bsonString(name, s string) []byte {
	return bsonField(typeString, name, append(binary.LittleEndian.AppendUint32(nil, uint32(len(s)+1)), s+"\x00"...))
}

func bsonDocument(name string, fields ...[]byte) []byte {
	return bsonField(typeDocument, name, bsonFields(fields...))
}

func bsonInt(name string, n int64) []byte {
	return bsonField(typeInt64, name, binary.LittleEndian.AppendUint64(nil, uint64(n)))
}
