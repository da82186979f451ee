// Package lsp is the language server. It speaks the protocol, and keeps the texts that are open. What it says of them
// comes from the model that the commands use, which the package analysis keeps up to date.
package lsp

import (
	"context"
	"errors"
	"io"
	"log"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/varmigrate/varmigrate/internal/lsp/assist"
)

// Options adjust a server.
type Options struct {
	// Version is the program's, which the client is told.
	Version string
	// Log takes what cannot be sent to the client, such as the stack of a bug.
	Log io.Writer
}

// ErrNoShutdown says that the client left without asking for a shutdown. The protocol's exit status for that is 1.
var ErrNoShutdown = errors.New("the client left without a shutdown request")

// Serve answers one client, until that says exit or its messages end.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	return newServer(options).serve(ctx, in, out)
}

// A server takes notifications one by one, in order, on the goroutine that reads them. So they do no slow work. Each
// request has a goroutine, one more publishes findings, and one looks at the disk.
type server struct {
	version   string
	log       *log.Logger
	requests  map[string]requestHandler
	assistant *assist.Assistant
	// findingsDue and diskCheckDue each wake one goroutine.
	findingsDue, diskCheckDue signal

	// These are set by initialize, before any other goroutine starts.
	conn     *jsonrpc2.Conn
	client   clientCapabilities
	encoding encoding

	mu    sync.Mutex
	stage stage
	view  *view
	// running holds what cancels each request that has no answer yet.
	running map[jsonrpc2.ID]context.CancelFunc
	// stopFindings abandons the findings that are being worked out, and what is prepared after them.
	stopFindings context.CancelFunc
	// stopBackground ends the goroutines that initialize has started.
	stopBackground context.CancelFunc
}

func newServer(options Options) *server {
	s := &server{
		version:        options.Version,
		log:            log.New(options.Log, "varmigrate: ", 0),
		assistant:      assist.New(),
		findingsDue:    newSignal(),
		diskCheckDue:   newSignal(),
		running:        map[jsonrpc2.ID]context.CancelFunc{},
		stopFindings:   func() {},
		stopBackground: func() {},
	}
	s.requests = map[string]requestHandler{
		"codeAction/resolve":         handler(s.resolveCodeAction),
		"textDocument/codeAction":    handler(s.codeActions),
		"textDocument/completion":    handler(s.completion),
		"textDocument/definition":    handler(s.definition),
		"textDocument/hover":         handler(s.hover),
		"textDocument/prepareRename": handler(s.prepareRename),
		"textDocument/references":    handler(s.references),
		"textDocument/rename":        handler(s.rename),
	}
	return s
}

func (s *server) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	messages := newStream(in, out)
	conn := jsonrpc2.NewConn(ctx, messages, s, jsonrpc2.SetLogger(s.log))
	<-conn.DisconnectNotify()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := messages.err(); err != nil {
		return err
	}
	if s.stage != shutDown {
		return ErrNoShutdown
	}
	return nil
}

// notify sends a notification. If that fails the client is gone, which the reader finds out too.
func (s *server) notify(ctx context.Context, method string, params any) {
	_ = s.conn.Notify(ctx, method, params)
}

// A signal wakes a goroutine. Those that are raised while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
