package main

import (
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNamesStayNames(t *testing.T) {
	var n names
	require.NoError(t, n.Init([]string{"a.invalid:1", "b.invalid:1"}))
	next := func(server string, pause bool) {
		t.Helper()
		gotServer, gotPause := n.Next()
		require.Equal(t, server, gotServer)
		require.Equal(t, pause, gotPause)
	}
	next("b.invalid:1", false)
	next("a.invalid:1", false)
	next("b.invalid:1", true)
	n.Connected()
	next("a.invalid:1", false)
	next("b.invalid:1", false)
	next("a.invalid:1", true)
	require.ErrorContains(t, n.Init([]string{"a:1:2"}), "too many colons")
}

func TestSilentHandshakeIsCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := net.Pipe()
		defer server.Close()
		conn, began := &impatientConn{Conn: client}, time.Now()
		require.NoError(t, conn.SetReadDeadline(began.Add(time.Minute))) // as the driver does
		_, err := conn.Read(make([]byte, 4))
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		require.Equal(t, sessionTimeout, time.Since(began))
	})
}
