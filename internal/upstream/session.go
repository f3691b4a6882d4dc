// Package upstream records the HTTP calls that a server makes to other APIs, and answers them from the recording.
package upstream

import (
	"cmp"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/redact"
)

const format document.Format = "SESSION"

// The levels of isolation, the best first. Proxy is not sealed: a client that ignores it reaches the network.
const (
	Namespace = "namespace"
	Fence     = "fence"
	Proxy     = "proxy"
)

// Levels lists them.
var Levels = []string{Namespace, Fence, Proxy}

// Config says which file to use, and how.
type Config struct {
	File          string
	Record, Force bool
	// Partial is set if only some cases are to run. Recording over a file then keeps the entries of the others.
	Partial bool
	// Isolation is one of Levels, or "" for the best that starts.
	Isolation     string
	AllowUnsealed bool
	// Passthrough lists the HOST:PORT that are let through.
	Passthrough []string
	Redactor    *redact.Redactor
}

// Session is a recording that is being made or replayed. It is safe for concurrent use.
type Session struct {
	Config
	transport *http.Transport
	// through holds each way of writing a destination that is let through.
	through map[string]string

	mu      sync.Mutex
	entries []*entry
	// earlier holds the entries of the file that a partial recording replaces, and ran the suite and id
	// of each case that has been run.
	earlier []*entry
	ran     map[[2]string]bool
	// refused lists the loopback destinations where nothing listened during the recording.
	refused []string
	// levels are those that have not been seen to fail, and used is set once a server has answered.
	levels []string
	used   bool
}

// Open reads a recording, or readies a new one.
func Open(config Config) (*Session, error) {
	s := &Session{Config: config, levels: Levels, through: map[string]string{}, ran: map[[2]string]bool{}}
	if config.Isolation != "" {
		s.levels = []string{config.Isolation}
		if !slices.Contains(Levels, config.Isolation) {
			return nil, finding.New("CLI_USAGE", "%q is not a level of isolation", config.Isolation).Try("%s", finding.Choose(config.Isolation, Levels))
		}
	}
	for _, destination := range config.Passthrough {
		host, port, err := net.SplitHostPort(destination)
		if _, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || host == "" {
			return nil, finding.New("CLI_USAGE", "%q is not HOST:PORT", destination).Try("write it as in --passthrough localhost:5432")
		}
		addresses, _ := net.LookupHost(host) // a name that is not found fails when it is used
		if host == "127.0.0.1" {
			addresses = append(addresses, "localhost")
		}
		for _, name := range append(addresses, host) {
			s.through[net.JoinHostPort(name, port)] = destination
		}
	}
	if !config.Record {
		return s, s.load()
	}
	s.transport = http.DefaultTransport.(*http.Transport).Clone()
	s.transport.DisableCompression = true
	if _, err := os.Stat(config.File); err == nil && config.Partial && config.Force {
		if err := s.load(); err != nil {
			return nil, err
		}
		s.earlier, s.entries = s.entries, nil
	}
	return s, format.CheckAbsent(config.File, config.Force)
}

// Forget drops what has been recorded so far.
func (s *Session) Forget() {
	if s != nil && s.Record {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.entries = nil
		clear(s.ran)
	}
}

// withEarlier returns the new entries after the earlier ones that they do not replace. Those of a server's start
// belong to no case, and are replaced by the same request.
func (s *Session) withEarlier(keys map[*entry]string) []*entry {
	atStart, anySuite := map[string]bool{}, map[string]bool{}
	for _, e := range s.entries {
		if e.caseID == "" {
			atStart[e.suite+" "+keys[e]] = true
		}
	}
	for ran := range s.ran {
		anySuite[ran[1]] = true
	}
	kept := slices.DeleteFunc(s.earlier, func(e *entry) bool {
		if key := keys[e]; e.caseID == "" {
			return atStart[e.suite+" "+key] || atStart[" "+key]
		}
		return s.ran[[2]string{e.suite, e.caseID}] || e.suite == "" && anySuite[e.caseID]
	})
	return append(kept, s.entries...)
}

// Save writes a recording, unless no server ever answered. Every tape must have been closed.
func (s *Session) Save() error {
	if !s.Record || !s.used {
		return nil
	}
	s.transport.CloseIdleConnections()
	// Only now is every secret known. Calls made side by side are sorted, so that the file does not depend on their race.
	keys, firsts := map[*entry]string{}, map[string]int{}
	for i, e := range slices.Concat(s.earlier, s.entries) {
		e.mask(s.Redactor)
		keys[e], firsts[e.owner()] = e.request.key(Rules{}), cmp.Or(firsts[e.owner()], i+1)
	}
	s.entries = s.withEarlier(keys)
	slices.SortStableFunc(s.entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.suite, b.suite), cmp.Compare(firsts[a.owner()], firsts[b.owner()]), cmp.Compare(keys[a], keys[b]))
	})
	return format.WriteError(s.File, document.WritePrivate(s.File, document.Indented(s.har())))
}

// message is a request or a response, with its body decoded.
type message struct {
	header http.Header
	body   []byte
}

type request struct {
	method, url string
	message
}

// entry is a request and what came of it.
type entry struct {
	suite, caseID string
	request       request
	// status is 0 if no response came.
	status   int
	response message
	// failure says why the connection broke, and open that it was still open when the client left.
	failure string
	open    bool
	// conceal holds the suite's redact paths.
	conceal []*document.Path
}

func (e *entry) owner() string { return e.suite + "\x00" + e.caseID }
