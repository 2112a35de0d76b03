package shortener

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/trie"
)

// rules decide which requests are refused. They do not change once made.
type rules struct {
	baseURL  string // ends in one slash
	base     target
	basePath string // as servedPath gives it
	maxTTL   time.Duration
	schemes  []string

	// Both are searched for a prefix. A whole name ends in a slash, so that it
	// matches only itself, and hosts are reversed, so that they match subdomains.
	reserved trie.Map[struct{}]
	blocked  trie.Map[struct{}]
}

func newRules(c Config) (*rules, error) {
	base, err := cleanURL(c.BaseURL, isWeb)
	if err != nil {
		return nil, fmt.Errorf("shortener: BaseURL: %w", err)
	}
	if strings.ContainsAny(base.rest, "?#") {
		return nil, fmt.Errorf("shortener: BaseURL %s has a query or fragment", quote(c.BaseURL))
	}
	r := &rules{
		baseURL:  strings.TrimRight(base.url, "/") + "/",
		base:     base,
		basePath: servedPath(base.rest),
		maxTTL:   c.MaxTTL,
	}
	for _, scheme := range c.Schemes {
		if !isScheme(scheme) {
			return nil, fmt.Errorf("shortener: scheme %s is not a bare name like \"mailto\"", quote(scheme))
		}
		r.schemes = append(r.schemes, strings.ToLower(scheme))
	}
	for _, name := range append([]string{"api"}, c.Reserved...) {
		key, isPrefix := strings.CutSuffix(strings.ToLower(name), "*")
		if key == "" || strings.ContainsAny(key, "/*") {
			return nil, fmt.Errorf("shortener: reserved name %s is not like \"login\" or \"admin*\"", quote(name))
		}
		if !isPrefix {
			key += "/"
		}
		r.reserved.Set(key, struct{}{})
	}
	for _, host := range c.BlockedHosts {
		if addr, err := netip.ParseAddr(host); err == nil && addr.Is6() {
			host = "[" + host + "]"
		}
		_, key, err := cleanHost(host)
		if err != nil {
			return nil, fmt.Errorf("shortener: BlockedHosts: %w", err)
		}
		r.blocked.Set(reverseLabels(key), struct{}{})
	}
	return r, nil
}

// check returns the request's cleaned URL, or the reason to refuse it.
func (r *rules) check(req Request) (url string, err error) {
	t, err := cleanURL(req.URL, r.allows)
	switch {
	case err != nil:
		return "", err
	case r.isBlocked(t.host):
		return "", fmt.Errorf("host %s is blocked", quote(t.host))
	case r.isUnderBase(t):
		return "", fmt.Errorf("URL %s is already under %s; give the URL that it leads to", quote(t.url), r.baseURL)
	case req.Alias != "" && !isCode(req.Alias):
		return "", fmt.Errorf("alias %s must be 1 to %d ASCII letters, digits, '-' or '_'", quote(req.Alias), MaxCodeBytes)
	case req.Alias != "" && r.isReserved(req.Alias):
		return "", fmt.Errorf("alias %q is reserved; choose another", req.Alias)
	case req.TTL < 0:
		return "", fmt.Errorf("TTL %v is negative", req.TTL)
	case req.TTL > r.maxTTL:
		return "", fmt.Errorf("TTL %v is above the limit of %v", req.TTL, r.maxTTL)
	}
	return t.url, nil
}

func (r *rules) allows(scheme string) bool {
	return isWeb(scheme) || slices.Contains(r.schemes, scheme)
}

func (r *rules) isReserved(code string) bool {
	_, _, ok := r.reserved.LongestPrefix(strings.ToLower(code) + "/")
	return ok
}

func (r *rules) isBlocked(host string) bool {
	if r.blocked.Len() == 0 {
		return false
	}
	_, _, ok := r.blocked.LongestPrefix(reverseLabels(host))
	return ok
}

// isUnderBase reports whether t leads back to the shortener, where links could
// form a loop. A site's http and https ports count as one.
func (r *rules) isUnderBase(t target) bool {
	usual := func(port int) bool { return port == 0 || port == 80 || port == 443 }
	return isWeb(t.scheme) && t.host == r.base.host &&
		(t.port == r.base.port || usual(t.port) && usual(r.base.port)) &&
		strings.HasPrefix(servedPath(t.rest), r.basePath)
}

// servedPath returns the path that a server would act on, ending in a slash:
// with escapes decoded and dot segments resolved.
func servedPath(rest string) string {
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest = rest[:i]
	}
	decoded := []byte{'/'}
	for i := 0; i < len(rest); i++ {
		c := rest[i]
		if c == '\\' {
			c = '/'
		} else if c == '%' && i+2 < len(rest) {
			if n, err := strconv.ParseUint(rest[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		decoded = append(decoded, c)
	}
	return strings.TrimSuffix(path.Clean(string(decoded)), "/") + "/"
}

// reverseLabels turns "www.example.com" into "com.example.www.".
func reverseLabels(host string) string {
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

// isCode reports whether s could be a link's code.
func isCode(s string) bool { return len(s) <= MaxCodeBytes && isName(s) }
