package main

import (
	"errors"
	"net"
	"regexp"
	"strings"

	"github.com/sysalgo/sysalgo/shortener"
)

// An address is an engine's URL, with an optional #NAME for its shard.
type address struct{ url, scheme, hosts, path, shard string }

var notInName = regexp.MustCompile(`[^0-9A-Za-z_]+`)

// parseAddress does without net/url, which refuses some lists of hosts and
// puts the password in its errors.
func parseAddress(text string) (address, error) {
	if i := strings.IndexAny(text, "?#"); i >= 0 && strings.Contains(text[i:], "@") {
		// Part of a password would be taken for the host, and printed.
		return address{}, errors.New("in a password, write ? and # as %3F and %23; in an option, write @ as %40")
	}
	var a address
	a.url, a.shard, _ = strings.Cut(text, "#")
	scheme, rest, ok := strings.Cut(a.url, "://")
	rest, _, _ = strings.Cut(rest, "?")
	hosts, path, _ := strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "/")
	if !ok || hosts == "" {
		return address{}, errors.New("a URL needs a scheme and a host, as in redis://HOST:PORT")
	}
	a.scheme, a.hosts, a.path = scheme, hosts, strings.TrimSuffix(path, "/")
	if a.shard == "" {
		a.shard = notInName.ReplaceAllString(a.place(), "-")
		a.shard = a.shard[:min(len(a.shard), shortener.MaxCodeBytes)]
	}
	return a, nil
}

// has reports whether the URL sets an option.
func (a address) has(option string) bool {
	_, query, _ := strings.Cut(a.url, "?")
	return strings.Contains("&"+query, "&"+option+"=")
}

// eachHost returns the URL once for each of its hosts, with that host alone.
func (a address) eachHost() (urls []string) {
	start := max(len(a.scheme+"://"), strings.LastIndexByte(a.url, '@')+1)
	for host := range strings.SplitSeq(a.hosts, ",") {
		urls = append(urls, a.url[:start]+host+a.url[start+len(a.hosts):])
	}
	return urls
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
