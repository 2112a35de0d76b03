package exampleserver

import (
	"crypto/sha256"
	"encoding/binary"
	"net/http"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

// purposeHeaders are those in which a browser says that nobody has clicked yet.
var purposeHeaders = []string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}

// robots are parts of the User-Agent of programs that fetch a link to preview
// or index it. A bare "bot" would also match phones made by Cubot.
var robots = []string{
	"Slackbot", "Slack-ImgProxy", "Discordbot", "TelegramBot", "WhatsApp/", "facebookexternalhit",
	"Twitterbot", "LinkedInBot", "SkypeUriPreview", "MicrosoftPreview", "Mattermost-Bot", "ZulipURLPreview",
	"Synapse (bot", "Mastodon/", "Bluesky Cardyb", "Snap URL Preview", "redditbot", "Google-PageRenderer",
	"Googlebot", "bingbot", "Applebot", "DuckDuckBot", "YandexBot", "Baiduspider",
}

// record counts a visit. An application knows its users' IDs and places. This
// server has no users, so a visitor is a hash of the client's address, and a
// place is given by the link, as on a poster: /code?at=GEOHASH.
func (s *site) record(r *http.Request, link shortener.Link) {
	if isPrefetch(r) || s.robots.Contains(r.UserAgent()) {
		return
	}
	visit := visits.Visit{Code: link.Code, Visitor: s.ledger.key.id(s.client(r)), HasVisitor: true}
	if r.URL.RawQuery != "" {
		if at, err := geohash.Parse(r.URL.Query().Get("at")); err == nil && at.Len() > 0 {
			visit.Place, visit.HasPlace = at.Center(), true
		}
	}
	s.ledger.record(visit)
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

// id is part of the saved format: see docs/formats.md.
func (k *visitorKey) id(client string) uint64 {
	var room [2 * sha256.BlockSize]byte
	sum := sha256.Sum256(append(append(room[:0], k[:]...), client...))
	return binary.BigEndian.Uint64(sum[:])
}
