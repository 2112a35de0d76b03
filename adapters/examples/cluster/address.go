package main

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/sysalgo/sysalgo/shortener"
)

// An address is an engine's URL, with an optional #NAME for its shard.
type address struct{ url, scheme, hosts, path, shard string }

var notInName = regexp.MustCompile(`[^0-9A-Za-z_]+`)

// parseAddress does without url.Parse, which refuses some lists of hosts and
// puts the password in its errors. It makes sure that every driver will agree on
// where the password ends, because a driver's errors quote the rest of the URL.
func parseAddress(text string) (address, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	at := strings.LastIndexByte(rest, '@')
	user, rest := rest[:at+1], rest[at+1:]
	if _, err := url.PathUnescape(text); err != nil || strings.ContainsAny(user, "/?#") {
		return address{}, errors.New("in a password, write / ? # and % as %2F %3F %23 and %25; after the host, write @ as %40")
	}
	user = strings.Replace(user, "@", "%40", strings.Count(user, "@")-1)
	rest, shard, _ := strings.Cut(rest, "#")
	place, _, _ := strings.Cut(rest, "?")
	hosts, path, _ := strings.Cut(place, "/")
	if hosts == "" || strings.ContainsAny(scheme, ":@=") {
		return address{}, errors.New("a URL needs a scheme and a host, as in redis://HOST:PORT")
	}
	a := address{url: scheme + "://" + user + rest, scheme: scheme, hosts: hosts, path: strings.TrimSuffix(path, "/"), shard: shard}
	if a.shard == "" {
		a.shard = notInName.ReplaceAllString(a.place(), "-")
		a.shard = a.shard[:min(len(a.shard), shortener.MaxCodeBytes)]
	}
	return a, nil
}

// firstHost returns the URL with only the first of its hosts.
func (a address) firstHost() string {
	start := max(len(a.scheme+"://"), strings.LastIndexByte(a.url, '@')+1)
	first, _, _ := strings.Cut(a.hosts, ",")
	return a.url[:start] + first + a.url[start+len(a.hosts):]
}

// addrs returns host:port for each host, with the port given unless it has its own.
func (a address) addrs(port string) []string {
	addrs := strings.Split(a.hosts, ",")
	for i, host := range addrs {
		if _, _, err := net.SplitHostPort(host); err != nil {
			addrs[i] += ":" + port
		}
	}
	return addrs
}

func (a address) place() string { return strings.TrimSuffix(a.hosts+"/"+a.path, "/") }

// String leaves out the user, the password and the options.
func (a address) String() string { return a.scheme + "://" + a.place() }
