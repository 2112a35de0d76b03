package cleanurl

import (
	"path"
	"strconv"
	"strings"
)

// IsUnder reports whether the server at base would get a request for u. A
// site's http and https ports count as one.
func (u URL) IsUnder(base URL) bool {
	usual := func(port int) bool { return port == 0 || port == 80 || port == 443 }
	return IsWeb(u.scheme) && u.Host == base.Host &&
		(u.port == base.port || usual(u.port) && usual(base.port)) &&
		strings.HasPrefix(servedPath(u.Rest), servedPath(base.Rest))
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
