package exampleserver

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// guard admits those who may manage links, and no write that another site's
// page has a browser send.
func guard(token string, next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case token == "" && !namesLoopback(r.Host):
			// A proxy sent this, or a page whose name was pointed at loopback.
			http.Error(w, "without a token, links are managed only at localhost: set "+tokenVariable, http.StatusForbidden)
		case token != "" && !carries(r, token):
			w.Header().Set("WWW-Authenticate", `Basic realm="Give the token as the password", charset="UTF-8"`)
			http.Error(w, "send the token as a Bearer token, or as the password", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func carries(r *http.Request, token string) bool {
	_, given, _ := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = rest
	}
	// Comparing hashes hides the token's length too.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
