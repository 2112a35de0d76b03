package site

import (
	"cmp"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"strings"
)

const (
	tokenVariable = "SHORTENER_TOKEN"
	minTokenBytes = 16
)

// Options are the settings of a server.
type Options struct {
	Addr       string
	BaseURL    string
	Rate       int64
	Token      string // if it is "", one is drawn and kept in a file
	Proxies    []netip.Prefix
	Blocklist  string // a file of URLs that may not be shortened
	Visits     string // the file that keeps them; see [Run] for the default
	VisitorKey string // the file of a key that servers share
	Database   string // the store's file, if it has one; no flag sets it
}

// Parse adds the options' flags to the caller's own, and parses args.
func (o *Options) Parse(flags *flag.FlagSet, args []string) error {
	flags.StringVar(&o.Addr, "addr", "127.0.0.1:8080", "`address` to listen on")
	flags.StringVar(&o.BaseURL, "base-url", "", "`URL` that short links start with (default: the address)")
	flags.Int64Var(&o.Rate, "rate", 0, "`links` a minute for each client (default: no limit)")
	flags.StringVar(&o.Token, "token", "", "`secret` that the API and the page ask for (default: $"+tokenVariable+", or else one that is drawn and kept in a file)")
	flags.StringVar(&o.Blocklist, "blocklist", "", "`file` of URLs that may not be shortened, one a line")
	flags.StringVar(&o.Visits, "visits", "", "`file` that keeps this server's visits (default: the links' file with .visits added, or else shortener-PORT.visits)")
	flags.StringVar(&o.VisitorKey, "visitor-key", "", "`file` of 32 random bytes by which servers agree on who is one visitor (default: a key of this server's own)")
	flags.Func("proxy", "`network` of a proxy whose X-Forwarded-For is believed, such as 127.0.0.1/32; may be repeated", func(s string) error {
		network, err := netip.ParsePrefix(s)
		o.Proxies = append(o.Proxies, network)
		return err
	})
	output := flags.Output()
	flags.SetOutput(io.Discard) // the caller prints the error, so flags need not
	err := flags.Parse(args)
	flags.SetOutput(output)
	if errors.Is(err, flag.ErrHelp) {
		flags.Usage()
		return err
	} else if err != nil {
		return fmt.Errorf("%w; -h lists the flags", err)
	}
	o.Token = cmp.Or(o.Token, os.Getenv(tokenVariable))
	if flags.NArg() > 0 { // it is not quoted, since it may be a URL with a password
		return fmt.Errorf("argument %d belongs to no flag; -h lists the flags", len(args)-flags.NArg()+1)
	}
	_, err = o.check()
	return err
}

// check returns the address to listen on, if the options allow it.
func (o *Options) check() (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", o.Addr)
	switch {
	case err != nil:
		return nil, fmt.Errorf("-addr: %w", err)
	case o.Rate < 0:
		return nil, fmt.Errorf("-rate %d is negative", o.Rate)
	case o.Token != "" && len(o.Token) < minTokenBytes:
		return nil, fmt.Errorf("the token has %d bytes, and needs at least %d", len(o.Token), minTokenBytes)
	}
	return addr, nil
}

// keptToken returns the token in a file, and draws one if there is no file.
func keptToken(path string) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createPrivate(path, rand.Text()+"\n"); err != nil {
			return "", fmt.Errorf("keeping a token in %s: %w; or give one in %s", path, err, tokenVariable)
		}
	}
	text, err := os.ReadFile(path)
	token := strings.TrimSpace(string(text))
	if err == nil && len(token) < minTokenBytes {
		err = fmt.Errorf("the token in %s needs at least %d bytes; delete the file to draw another", path, minTokenBytes)
	}
	return token, err
}

// createPrivate makes a file that only this user can read, whole or not at all.
// If another process makes it first, that file stays.
func createPrivate(path, content string) error {
	draft := path + "." + rand.Text()
	if _, err := writeFile(draft, os.O_CREATE|os.O_EXCL, strings.NewReader(content)); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return rename(draft, path) // the file system has no hard links
}
