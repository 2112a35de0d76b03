package site

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	sessionLife     = 12 * time.Hour
	wrongTokenDelay = time.Second
)

// requireToken admits a request that has the token, as a Bearer token or as the
// password.
func (s *site) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := tokenIn(r); equal(given, s.options.Token) {
			next.ServeHTTP(w, r)
		} else {
			s.refuse(w, r, given != "")
		}
	})
}

// requireSignIn also admits a browser that has a session, and gives one to a
// browser that opens ?token=TOKEN. The redirect takes the token out of the
// address bar, so no page ever has it to send as a Referer.
func (s *site) requireSignIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		offered, given := r.URL.Query().Get("token"), tokenIn(r)
		signedIn, forged := s.checkSession(r)
		switch {
		case equal(offered, s.options.Token):
			http.SetCookie(w, &http.Cookie{
				Name: s.cookieName(), Value: s.session(time.Now().Add(sessionLife).Unix()),
				MaxAge: int(sessionLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
				Secure: r.Header.Get("X-Forwarded-Proto") == "https" || s.base.Scheme == "https" && s.base.Host == r.Host,
			})
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("Location", "./")
			w.WriteHeader(http.StatusSeeOther)
		case offered == "" && (signedIn || equal(given, s.options.Token)):
			next.ServeHTTP(w, r)
		default:
			s.refuse(w, r, forged || cmp.Or(offered, given) != "")
		}
	})
}

// session returns the cookie of a session that ends at a Unix time. A browser
// sends a cookie to every port of a host, so it holds only a signature, from
// which the token cannot be read. Any server with that token can check it.
func (s *site) session(end int64) string {
	mac := hmac.New(sha256.New, []byte(s.options.Token))
	fmt.Fprint(mac, "session until ", end)
	return fmt.Sprintf("%d.%x", end, mac.Sum(nil))
}

// cookieName differs between sites on one host, so that each keeps its session.
func (s *site) cookieName() string {
	return fmt.Sprintf("shortener-%.4x", sha256.Sum256([]byte(s.base.String())))
}

// checkSession reports whether r has a session, or else one that another token signed.
func (s *site) checkSession(r *http.Request) (valid, forged bool) {
	cookie, err := r.Cookie(s.cookieName())
	if err != nil {
		return false, false
	}
	digits, _, _ := strings.Cut(cookie.Value, ".")
	end, _ := strconv.ParseInt(digits, 10, 64) // the signature covers it
	signed := equal(cookie.Value, s.session(end))
	return signed && time.Now().Unix() < end, !signed
}

// refuse asks for the token. A wrong guess waits for its answer, but nobody is
// ever barred: behind a proxy the owner has the same address as the guesser.
func (s *site) refuse(w http.ResponseWriter, r *http.Request, guessed bool) {
	if guessed {
		if total := s.wrongTokens.Add(1); s.wrongTokenLog.Allow() {
			s.logger.Warn("wrong token", "client", s.client(r), "total", total)
		}
		time.Sleep(wrongTokenDelay)
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="Give the token as the password", charset="UTF-8"`)
	explainRefusal(w, r, http.StatusUnauthorized, "send the token as a Bearer token, or as the password")
}

func tokenIn(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	_, password, _ := r.BasicAuth()
	return password
}

// equal takes a time that tells nothing of the secret, not even its length.
func equal(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return hmac.Equal(a[:], b[:])
}
