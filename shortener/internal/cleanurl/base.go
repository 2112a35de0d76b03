package cleanurl

import (
	"path"
	"strconv"
	"strings"
)

// A Base is the place of a server: a host, a port and a path.
type Base struct {
	host  string
	local bool // the host is the machine itself
	port  int
	path  string // as servedPath gives it
}

// Base returns the place that u names.
func (u URL) Base() Base { return Base{u.Host, isLocal(u.Host), u.port, servedPath(u.Rest)} }

// Serves reports whether the server at b would get a request for u. A site's
// http and https ports count as one, and so do all names for the machine itself.
func (b Base) Serves(u URL) bool {
	usual := func(port int) bool { return port == 0 || port == 80 || port == 443 }
	return IsWeb(u.scheme) && (u.port == b.port || usual(u.port) && usual(b.port)) &&
		(u.Host == b.host || b.local && isLocal(u.Host)) &&
		strings.HasPrefix(servedPath(u.Rest), b.path)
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
