package exampleserver

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
)

const (
	tokenVariable = "SHORTENER_TOKEN"
	minTokenBytes = 16
)

// Options are the settings that every example server has.
type Options struct {
	Addr    string
	BaseURL string
	Rate    int64
	Token   string
	Proxies []netip.Prefix
	Visits  string // the file that keeps them; see [Run] for the default
}

// Parse adds the options' flags to the caller's own, and parses args.
func (o *Options) Parse(flags *flag.FlagSet, args []string) error {
	flags.StringVar(&o.Addr, "addr", "127.0.0.1:8080", "`address` to listen on; one beyond loopback needs a token")
	flags.StringVar(&o.BaseURL, "base-url", "", "`URL` that short links start with (default: the address)")
	flags.Int64Var(&o.Rate, "rate", 60, "`links` a minute for each client; 0 is no limit")
	flags.StringVar(&o.Token, "token", "", "`secret` that the API and the page ask for (default $"+tokenVariable+")")
	flags.StringVar(&o.Visits, "visits", "", "`file` that keeps this server's visits (default: the links' file with .visits added, or else shortener-PORT.visits)")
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
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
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
	case o.Token == "" && !addr.IP.IsLoopback():
		return nil, fmt.Errorf("-addr %s is beyond loopback, so it needs a token: set %s or -token", o.Addr, tokenVariable)
	case o.Token != "" && len(o.Token) < minTokenBytes:
		return nil, fmt.Errorf("the token has %d bytes, and needs at least %d", len(o.Token), minTokenBytes)
	}
	return addr, nil
}
