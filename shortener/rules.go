package shortener

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/shortener/internal/cleanurl"
	"github.com/sysalgo/sysalgo/trie"
)

// rules decide which requests are refused. They do not change once made.
type rules struct {
	baseURL string // ends in one slash
	base    cleanurl.Base
	maxTTL  time.Duration
	schemes []string
	servers []cleanurl.Base // the blocked hosts that have a port
	listed  *Blocklist      // nil if there is none

	// Both are searched for a prefix. A whole name ends in a slash, so that it
	// matches only itself, and hosts are reversed, so that they match subdomains.
	reserved trie.Map[struct{}]
	blocked  trie.Map[struct{}]
}

func newRules(c Config) (*rules, error) {
	base, err := cleanurl.Clean(c.BaseURL, cleanurl.IsWeb)
	if err != nil {
		return nil, fmt.Errorf("shortener: BaseURL: %w", err)
	}
	if strings.ContainsAny(base.Rest, "?#") {
		return nil, fmt.Errorf("shortener: BaseURL %s has a query or fragment", cleanurl.Quote(c.BaseURL))
	}
	r := &rules{
		baseURL: strings.TrimRight(base.Text, "/") + "/",
		base:    base.Base(),
		maxTTL:  c.MaxTTL,
		listed:  c.Blocklist,
	}
	for _, scheme := range c.Schemes {
		if !cleanurl.IsScheme(scheme) {
			return nil, fmt.Errorf("shortener: scheme %s is not a bare name like \"mailto\"", cleanurl.Quote(scheme))
		}
		r.schemes = append(r.schemes, strings.ToLower(scheme))
	}
	for _, name := range append([]string{"api"}, c.Reserved...) {
		key, isPrefix := strings.CutSuffix(strings.ToLower(name), "*")
		if key == "" || strings.ContainsAny(key, "/*") {
			return nil, fmt.Errorf("shortener: reserved name %s is not like \"login\" or \"admin*\"", cleanurl.Quote(name))
		}
		if !isPrefix {
			key += "/"
		}
		r.reserved.Set(key, struct{}{})
	}
	for _, host := range c.BlockedHosts {
		if err := r.block(host); err != nil {
			return nil, fmt.Errorf("shortener: BlockedHosts: %w", err)
		}
	}
	return r, nil
}

func (r *rules) block(host string) error {
	if _, port, err := net.SplitHostPort(host); err == nil && port != "" && strings.Trim(port, "0123456789") == "" {
		u, err := cleanurl.Clean("http://"+host, cleanurl.IsWeb)
		r.servers = append(r.servers, u.Base())
		return err
	}
	if addr, err := netip.ParseAddr(host); err == nil && addr.Is6() {
		host = "[" + host + "]"
	}
	_, key, err := cleanurl.Host(host)
	r.blocked.Set(reverseLabels(key), struct{}{})
	return err
}

// checkURL returns the cleaned URL, or the reason to refuse it.
func (r *rules) checkURL(raw string) (string, error) {
	u, err := cleanurl.Clean(raw, r.allows)
	switch {
	case err != nil:
		return "", err
	case r.isBlocked(u.Host):
		return "", fmt.Errorf("host %s is blocked", cleanurl.Quote(u.Host))
	case r.listed.has(u):
		return "", fmt.Errorf("URL %s is on the blocklist", cleanurl.Quote(u.Text))
	case r.base.Serves(u): // links could form a loop
		return "", fmt.Errorf("URL %s is already under %s; give the URL that it leads to", cleanurl.Quote(u.Text), r.baseURL)
	case slices.ContainsFunc(r.servers, func(b cleanurl.Base) bool { return b.Serves(u) }):
		return "", fmt.Errorf("host %s is blocked at that port", cleanurl.Quote(u.Host))
	}
	return u.Text, nil
}

func (r *rules) checkAlias(alias string) error {
	switch {
	case alias == "":
	case !isCode(alias):
		return fmt.Errorf("alias %s must be 1 to %d ASCII letters, digits, '-' or '_'", cleanurl.Quote(alias), MaxCodeBytes)
	case r.isReserved(alias):
		return fmt.Errorf("alias %q is reserved; choose another", alias)
	}
	return nil
}

func (r *rules) checkTTL(ttl time.Duration) error {
	switch {
	case ttl < 0:
		return fmt.Errorf("TTL %v is negative", ttl)
	case ttl > r.maxTTL:
		return fmt.Errorf("TTL %v is above the limit of %v", ttl, r.maxTTL)
	}
	return nil
}

func checkOwner(owner string) error {
	switch {
	case len(owner) > MaxOwnerBytes:
		return fmt.Errorf("the owner has %d bytes, and the limit is %d", len(owner), MaxOwnerBytes)
	case !utf8.ValidString(owner):
		return fmt.Errorf("owner %s is not UTF-8", cleanurl.Quote(owner))
	}
	return nil
}

func (r *rules) allows(scheme string) bool {
	return cleanurl.IsWeb(scheme) || slices.Contains(r.schemes, scheme)
}

func (r *rules) isReserved(code string) bool {
	key := append(make([]byte, 0, MaxCodeBytes+1), code...) // on the stack, unlike what strings.ToLower returns
	for i, c := range key {
		key[i] = byte(unicode.ToLower(rune(c)))
	}
	_, _, ok := r.reserved.LongestPrefix(string(append(key, '/')))
	return ok
}

func (r *rules) isBlocked(host string) bool {
	if r.blocked.Len() == 0 {
		return false
	}
	_, _, ok := r.blocked.LongestPrefix(reverseLabels(host))
	return ok
}

// reverseLabels turns "www.example.com" into "com.example.www.".
func reverseLabels(host string) string {
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// isCode reports whether s could be a link's code.
func isCode(s string) bool { return len(s) <= MaxCodeBytes && cleanurl.IsName(s) }
