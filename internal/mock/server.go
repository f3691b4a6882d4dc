package mock

import (
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// Options say how a mock behaves beyond its definition.
type Options struct {
	// Strict makes a miss a protocol error.
	Strict bool
	// Changing is set if the definition may be replaced, so that every kind of list is announced.
	Changing bool
	// OnCall, if set, is told of each call, prompt and read, one at a time, in the order that they are matched.
	OnCall func(Call)
	// OnExit, if set, is called when a reply served over HTTP asks the mock to exit.
	OnExit func(status int)
}

// Call is one entry of a mock's journal. Nothing in it has been masked.
type Call struct {
	Method    string        `json:"method"`
	Name      string        `json:"name,omitzero"`
	Arguments document.Node `json:"arguments"`
	// Outcome is matched, invalid or miss.
	Outcome string `json:"outcome"`
	// State is the mock's when the call came.
	State string `json:"state"`
}

// Server is a running mock. Its state and its places in sequences are shared by all its clients.
type Server struct {
	options Options

	mu         sync.Mutex
	definition *Definition
	state      string
	uses       map[*response]int
	listeners  []*listener
}

// NewServer starts a mock in its first state.
func NewServer(d *Definition, options Options) *Server {
	return &Server{options: options, definition: d, state: d.firstState, uses: map[*response]int{}}
}

func (s *Server) current() *Definition {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.definition
}

// Reload replaces the definition, starts over in its first state, and tells the clients.
func (s *Server) Reload(d *Definition) {
	s.mu.Lock()
	s.definition, s.state, s.uses = d, d.firstState, map[*response]int{}
	s.mu.Unlock()
	s.announce("tools", "prompts", "resources")
}

// Add adds a response, as an entry of a definition's responses. It wins over those that are there.
func (s *Server) Add(entry document.Node) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := newReader(s.definition)
	r.noteStates(entry)
	subject, response := r.response(entry)
	for _, warning := range r.Reader.Warnings { // there is nowhere to show a warning
		r.Report(entry, warning.Code, "%s", strings.TrimSuffix(warning.Message, ", so it is ignored")).Hint = warning.Hint
	}
	if err := r.Err(Format, "the response"); err != nil {
		return err
	}
	s.definition.add(subject, response)
	if partial := s.definition.rules[subject].partial; len(partial) > 0 && partial[len(partial)-1] == response {
		copy(partial[1:], partial)
		partial[0] = response
	}
	return nil
}

// listener is a client that hears of changes: a legacy session, or a modern subscription.
type listener struct {
	send func([]byte)
	// meta is set for a subscription, whose filter then says what it wants.
	meta   []byte
	filter document.Node
	// uris returns the resources that it has subscribed to.
	uris func() []string
}

func (s *Server) listen(l *listener) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, l)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listeners = slices.DeleteFunc(s.listeners, func(other *listener) bool { return other == l })
	}
}

// announce tells the listeners that lists have changed and, with the resources, each one that they follow.
func (s *Server) announce(lists ...string) {
	s.mu.Lock()
	listeners := slices.Clone(s.listeners)
	s.mu.Unlock()
	for _, l := range listeners {
		for _, list := range lists {
			if l.meta == nil || l.filter.Get(list+"ListChanged").True() {
				l.send(wire.Request(nil, "notifications/"+list+"/list_changed", document.Obj().Set("_meta", l.meta).Bytes()))
			}
			if list != "resources" {
				continue
			}
			for _, uri := range l.uris() {
				l.send(wire.Request(nil, "notifications/resources/updated", document.Obj().Text("uri", uri).Set("_meta", l.meta).Bytes()))
			}
		}
	}
}
