package engine

import (
	"encoding/binary"
	"io"
	"os/exec"
	"runtime"
)

// Mongo starts MongoDB as a replica set of one, so that majority writes and
// the driver's retries work as they do in production. The arguments are added
// to its command line.
func Mongo(t T, args ...string) *Server {
	t.Helper()
	program := findProgram(t, "mongod", "MongoDB (conda-forge: mongodb) and put mongod on PATH")
	s := &Server{t: t, dir: t.TempDir(), ready: "waiting for connections"}
	s.start(func(port string) {
		all := append([]string{
			"--bind_ip", loopback, "--port", port, "--dbpath", s.dir, "--replSet", "rs", "--oplogSize", "64",
			"--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false",
		}, args...)
		if runtime.GOOS != "windows" {
			all = append(all, "--nounixsocket")
		}
		s.URL = "mongodb://" + s.Addr + "/?replicaSet=rs"
		s.command = func() *exec.Cmd { return exec.Command(program, all...) }
	})

	s.ready = "transition to primary complete"
	err := initiateReplicaSet(s.Addr)
	if err == nil {
		err = s.awaitLog(s.ready)
	}
	if err != nil {
		t.Fatalf("engine: starting a MongoDB replica set: %v", err)
	}
	return s
}

// initiateReplicaSet sends {replSetInitiate: {}, $db: "admin"} as an OP_MSG
// and waits for the reply. The server's log tells whether it worked.
func initiateReplicaSet(addr string) error {
	const (
		fields = "\x03replSetInitiate\x00" + "\x05\x00\x00\x00\x00" + // an empty document
			"\x02$db\x00" + "\x06\x00\x00\x00admin\x00" + // a string
			"\x00"
		documentSize = 4 + len(fields)
		opMsg        = 2013
	)
	var message []byte
	// The length, request ID, ID replied to, operation and flags.
	for _, word := range []uint32{uint32(5*4 + 1 + documentSize), 1, 0, opMsg, 0} {
		message = binary.LittleEndian.AppendUint32(message, word)
	}
	message = append(message, 0) // a section of one document
	message = binary.LittleEndian.AppendUint32(message, uint32(documentSize))
	message = append(message, fields...)

	conn, err := dial(addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.Write(message); err != nil {
		return err
	}
	_, err = io.ReadFull(conn, make([]byte, 4))
	return err
}
