package site

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// probeCode is one that a store accepts and no link can have.
const probeCode = ".health"

// serveHealth tells a load balancer whether the links are there to be served.
func (s *site) serveHealth(w http.ResponseWriter, r *http.Request) {
	if !isRead(w, r) {
		return
	}
	if err := s.checkStore(r.Context()); err != nil {
		s.logger.Error("health check failed", "error", err)
		http.Error(w, "the store is down", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n") // fails only if the client has left
}

// A pinger is a store that can tell more of its health than a read does, as
// boltstore knows that its file was deleted.
type pinger interface{ Ping(context.Context) error }

// checkStore asks the store itself, since a cache would hide an outage.
func (s *site) checkStore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if _, err := s.store.Get(ctx, probeCode); err != nil && !errors.Is(err, shortener.ErrNotFound) {
		return err
	}
	if store, ok := s.store.(pinger); ok {
		return store.Ping(ctx)
	}
	return nil
}

// serveBackup sends a copy of a store that can write one. Backups take turns,
// since each keeps its copy on disk until it has been sent.
func (s *site) serveBackup(w http.ResponseWriter, r *http.Request) {
	if !isRead(w, r) {
		return
	}
	store, ok := s.store.(io.WriterTo)
	if !ok {
		http.Error(w, "back this store up with its engine's own tools", http.StatusNotImplemented)
		return
	}
	select {
	case s.backupSlot <- struct{}{}:
		defer func() { <-s.backupSlot }()
	case <-time.After(storeTimeout):
		w.Header().Set("Retry-After", "30")
		http.Error(w, "another backup is being sent: try again later", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="backup.db"`)
	if r.Method == http.MethodHead {
		return
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // the store may be long in starting
	if n, err := store.WriteTo(download{w}); err != nil {
		s.logger.Error("backup failed", "error", err)
		if n > 0 {
			panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
		}
		w.Header().Del("Content-Disposition")
		http.Error(w, "the backup failed; the server's log says why", http.StatusServiceUnavailable)
	}
}

// A download is a response that may last as long as the client keeps reading.
type download struct{ http.ResponseWriter }

func (d download) Write(p []byte) (int, error) {
	_ = http.NewResponseController(d.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)) // or it has none
	return d.ResponseWriter.Write(p)
}

// isRead answers any request but a GET or HEAD, and lets no answer be cached.
func isRead(w http.ResponseWriter, r *http.Request) bool {
	w.Header().Set("Cache-Control", "no-store")
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return true
	}
	w.Header().Set("Allow", "GET, HEAD")
	http.Error(w, "use GET or HEAD", http.StatusMethodNotAllowed)
	return false
}
