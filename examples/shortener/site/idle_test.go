package site

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A pipeListener accepts connections in memory.
type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
func (l pipeListener) Close() error   { close(l); return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestIdleConnectionsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := make(pipeListener)
		ctx, stop := context.WithCancel(t.Context())
		slow := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/slow" {
				time.Sleep(2 * time.Second)
			}
			if r.Context().Err() != nil {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		})
		stopped := make(chan error)
		go func() { stopped <- serve(ctx, listener, slow, slog.New(slog.DiscardHandler)) }()
		dial := func(path string) net.Conn {
			client, server := net.Pipe()
			listener <- server
			if path != "" {
				_, err := io.WriteString(client, "GET "+path+" HTTP/1.1\r\nHost: sho.rt\r\n\r\n")
				require.NoError(t, err)
			}
			synctest.Wait()
			return client
		}
		requireAnswer := func(conn net.Conn) {
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err)
			require.Equal(t, http.StatusOK, response.StatusCode)
		}

		busy, idle := dial("/slow"), make([]net.Conn, 1100)
		for i := range idle {
			if i%2 == 0 {
				idle[i] = dial("")
			} else {
				idle[i] = dial("/")
				requireAnswer(idle[i])
				synctest.Wait() // until it is idle again, which settles the order
			}
		}
		time.Sleep(time.Second)
		for i, conn := range idle {
			isOpen := conn.SetDeadline(time.Time{}) == nil
			require.Equal(t, i >= len(idle)-maxIdleConns, isOpen, i)
		}
		requireAnswer(dial("/"))
		requireAnswer(busy)
		stop()
		require.NoError(t, <-stopped)
	})
}
