package shortenerbench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
)

const connections = 16

func redirect(s *measure.Session) {
	url := publicURLs(s)
	f := newFileOf(s, s.Size(1_000_000, 1000), url)
	store := f.openStore(s)
	links := shortenerOn(s, store)
	bare := listen(s, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Location", url(r.URL.Path[1:]))
		w.WriteHeader(http.StatusFound)
	}))
	handler := listen(s, httpapi.Redirects(links, httpapi.Config{}))

	each := s.Size(250, 5)
	load := func(addr string, connect connector, draw func(*rand.Rand, []string)) measure.Entrant {
		var clients [connections]getter
		for i := range clients {
			clients[i] = connect(s, addr)
		}
		rng, codes := rand.New(rand.NewPCG(1, 1)), make([]string, connections*each)
		return measure.Entrant{
			Reset: func() { draw(rng, codes) },
			Run: func() uint64 {
				return together(s, connections, func(i int) (sum uint64, err error) {
					for _, code := range codes[i*each : (i+1)*each] {
						digest, err := clients[i](code)
						if err != nil {
							return 0, err
						}
						sum += uint64(digest)
					}
					return sum, nil
				})
			},
		}
	}

	for _, c := range []struct {
		name, note string
		addr       string
		connect    connector
		draw       func(*rand.Rand, []string)
		headline   bool
	}{
		{"client=http", "URLs are from the public list, and codes follow Zipf's law. The clients are net/http's, in the same process, and their time is in both figures.", handler, connectHTTP, f.drawSkewed, true},
		{"client=raw", "Codes are drawn evenly, and the clients only write and read a socket, so more of the time is the lookup's.", handler, connectRaw, f.draw, false},
		{"client=http/example-server", "As with client=http, but the whole example server, which counts each visit and saves the counts.", exampleServer(s, store), connectHTTP, f.drawSkewed, false},
	} {
		baseline := load(bare, c.connect, c.draw)
		baseline.Name, baseline.Lesser, baseline.Target = "bare handler", "looks nothing up", 0.88
		s.Race(measure.Race{
			Name:     "Redirect/links=1M/" + c.name,
			Note:     c.note,
			Headline: c.headline,
			Brief:    true,
			Lost:     "A redirect is the bare handler's work, and a checked read from a file of a million links.",
			Ops:      connections * each,
			Ours:     load(c.addr, c.connect, c.draw),
			Others:   []measure.Entrant{baseline},
		})
	}
}

// drawSkewed fills codes with codes of the file by Zipf's law. The popular ones
// are scattered through it.
func (f file) drawSkewed(rng *rand.Rand, codes []string) {
	zipf := rand.NewZipf(rng, 1.1, 1, uint64(f.n-1))
	for i := range codes {
		codes[i] = f.code(int(zipf.Uint64() * 2_654_435_761 % uint64(f.n)))
	}
}

// listen serves h on loopback, and returns the address.
func listen(s *measure.Session, h http.Handler) string {
	server := httptest.NewServer(h)
	s.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

type connector func(s *measure.Session, addr string) getter

// A getter asks for a code on its own connection, and returns a digest of the
// answer. It does not follow the redirect.
type getter func(code string) (uint32, error)

func connectHTTP(s *measure.Session, addr string) getter {
	transport := new(http.Transport)
	s.Cleanup(transport.CloseIdleConnections)
	return func(code string) (uint32, error) {
		req, err := http.NewRequest(http.MethodGet, "http://"+addr+"/"+code, nil)
		if err != nil {
			return 0, err
		}
		resp, err := transport.RoundTrip(req)
		if err != nil {
			return 0, err
		}
		if resp.StatusCode != http.StatusFound {
			err = fmt.Errorf("%s answers %s", code, resp.Status)
		}
		return crc32.ChecksumIEEE([]byte(resp.Header.Get("Location"))), errors.Join(err, resp.Body.Close())
	}
}

func connectRaw(s *measure.Session, addr string) getter {
	conn, err := net.Dial("tcp", addr)
	s.Check(err)
	s.Cleanup(func() { _ = conn.Close() })
	answers := bufio.NewReader(conn)
	request := []byte("GET /0000000 HTTP/1.1\r\nHost: sho.rt\r\n\r\n")
	return func(code string) (digest uint32, err error) {
		copy(request[len("GET /"):], code)
		if _, err := conn.Write(request); err != nil {
			return 0, err
		}
		for first := true; ; first = false {
			switch line, err := answers.ReadSlice('\n'); {
			case err != nil, len(line) <= len("\r\n"):
				return digest, err
			case first && !bytes.HasPrefix(line, []byte("HTTP/1.1 302")):
				return 0, fmt.Errorf("%s answers %q", code, line)
			case !bytes.HasPrefix(line, []byte("Date:")):
				digest = crc32.Update(digest, castagnoli, line)
			}
		}
	}
}
