package site

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
	"github.com/sysalgo/sysalgo/trie"
)

// purposeHeaders are those in which a browser says that nobody has clicked yet.
var purposeHeaders = []string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}

// forwardingHeaders are those that a proxy adds.
var forwardingHeaders = []string{"X-Forwarded-For", "Forwarded", "X-Real-Ip", "X-Forwarded-Proto", "Via"}

// robotWords are parts of the User-Agent of programs that fetch a link to preview
// or index it: what they call themselves, the address of the page that describes
// them, and the names of those that give neither.
var robotWords = []string{
	"bot", "crawl", "spider", "preview", "+http",
	"meta-external", "facebookexternalhit", "Slack-ImgProxy", "WhatsApp/", "Mastodon/", "Cardyb", "Google-PageRenderer",
}

var robots, _ = trie.NewMatcher(robotWords, trie.MatcherConfig{IgnoreCase: true}) // the words are valid patterns

// record counts a visit. An application knows its users' IDs and places. This
// server has no users, so a visitor is a hash of the client's address, and a
// place is given by the link, as on a poster: /code?at=GEOHASH.
func (l *visitLog) record(r *http.Request, link shortener.Link) {
	if isPrefetch(r) || l.browsers.isRobot(r.UserAgent()) {
		return
	}
	visit := visits.Visit{Code: link.Code, Created: link.Created, Expires: link.Expires}
	// Saved IDs are hashes of an IPv6 /64, whatever the rate limit counts as a client.
	direct, proxied := httplimit.Config{IPv6Bits: 64}, httplimit.Config{IPv6Bits: 64, TrustedProxies: l.proxies}
	client := proxied.ClientKey(r)
	if l.keyLost || l.isFromProxy(r) && client == direct.ClientKey(r) {
		visit.UnknownVisitor = true
	} else {
		visit.Visitor, visit.HasVisitor = l.key.id(client), true
	}
	if r.URL.RawQuery != "" {
		if at, err := geohash.Parse(r.URL.Query().Get("at")); err == nil && at.Len() > 0 {
			visit.Place, visit.HasPlace = at.Center(), true
		}
	}
	l.add(visit)
}

// An agentCache remembers User-Agents that are not robots. Most visits come from
// a few browsers, and the search is a fifth of a redirect's time.
type agentCache [256]atomic.Pointer[string]

var agentSeed = maphash.MakeSeed()

func (c *agentCache) isRobot(agent string) bool {
	slot := &c[uint8(maphash.String(agentSeed, agent))]
	if known := slot.Load(); known != nil && *known == agent {
		return false
	}
	for m := range robots.All(agent) {
		wordStart := strings.LastIndexFunc(agent[:m.Start], func(c rune) bool { return !unicode.IsLetter(c) }) + 1
		if !strings.EqualFold(agent[wordStart:m.End], "Cubot") { // a make of phone
			return true
		}
	}
	kept := strings.Clone(agent)
	slot.Store(&kept)
	return false
}

// isFromProxy reports whether r's address is a proxy's. Not every proxy says so.
// But no browser speaks HTTP/1.0, which is nginx's default, and a request for a
// public site comes from this machine only if something here has passed it on.
func (l *visitLog) isFromProxy(r *http.Request) bool {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address is in no network
	return !r.ProtoAtLeast(1, 1) || l.public && peer.Addr().IsLoopback() ||
		slices.ContainsFunc(l.proxies, func(p netip.Prefix) bool { return p.Contains(peer.Addr()) }) ||
		slices.ContainsFunc(forwardingHeaders, func(name string) bool { return r.Header[name] != nil })
}

func isPrefetch(r *http.Request) bool {
	return slices.ContainsFunc(purposeHeaders, func(name string) bool {
		return slices.ContainsFunc(r.Header[name], func(purpose string) bool {
			return strings.HasPrefix(purpose, "prefetch") || strings.HasPrefix(purpose, "preview")
		})
	})
}

// A visitorKey turns addresses into IDs that cannot be turned back without it.
type visitorKey [sha256.Size]byte

// readKey reads the key that servers share from the file at shared. If that is "",
// it reads this server's own from beside its visits, or else draws one.
func (l *visitLog) readKey(shared string) error {
	path := cmp.Or(shared, l.path+".key")
	key, err := os.ReadFile(path)
	switch {
	case shared == "" && (l.path == "" || errors.Is(err, fs.ErrNotExist)):
		if l.keyLost = l.stats.Len() > 0; l.keyLost { // with another key, those who return would count twice
			l.logger.Warn("the visitors' key is missing, so new visitors are unknown; restore it, or put 32 random bytes there", "file", path)
		}
		_, err = rand.Read(l.key[:])
		return err
	case err != nil:
		return fmt.Errorf("the visitors' key: %w", err)
	case len(key) != len(l.key):
		return fmt.Errorf("%s has %d bytes, and a key has %d\nRestore that file, or move it away to start without it", path, len(key), len(l.key))
	}
	l.key, l.keySaved = visitorKey(key), true
	return nil
}

// id is part of the saved format: see docs/formats.md.
func (k *visitorKey) id(client string) uint64 {
	var room [2 * sha256.BlockSize]byte
	sum := sha256.Sum256(append(append(room[:0], k[:]...), client...))
	return binary.BigEndian.Uint64(sum[:])
}
