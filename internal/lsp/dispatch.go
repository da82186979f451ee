package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/sourcegraph/jsonrpc2"
)

// A requestHandler answers a request about the documents as they were when it came.
type requestHandler func(ctx context.Context, v *view, request *jsonrpc2.Request) (any, error)

// handler decodes the parameters for a function that answers a request.
func handler[Params, Result any](answer func(context.Context, *view, Params) (Result, error)) requestHandler {
	return func(ctx context.Context, v *view, request *jsonrpc2.Request) (any, error) {
		params, err := decode[Params](request)
		if err != nil {
			return nil, err
		}
		return answer(ctx, v, params)
	}
}

// take decodes the parameters for a function that takes a notification.
func take[Params any](request *jsonrpc2.Request, apply func(Params)) error {
	params, err := decode[Params](request)
	if err == nil {
		apply(params)
	}
	return err
}

func decode[Params any](request *jsonrpc2.Request) (params Params, err error) {
	if request.Params == nil {
		return params, failure(jsonrpc2.CodeInvalidParams, "%s needs parameters", request.Method)
	}
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		return params, failure(jsonrpc2.CodeInvalidParams, "the parameters of %s are wrong: %v", request.Method, err)
	}
	return params, nil
}

func failure(code int64, format string, args ...any) *jsonrpc2.Error {
	return &jsonrpc2.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Handle implements [jsonrpc2.Handler].
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	s.mu.Lock()
	stage := s.stage
	s.mu.Unlock()
	var result any
	var err error
	switch {
	case request.Method == "exit":
		_ = conn.Close() // the error is for a connection that is closed already
		return
	case request.Notif:
		if stage == serving {
			s.handleNotification(ctx, request)
		}
		return
	case stage == starting && request.Method == "initialize":
		result, err = s.initialize(ctx, conn, request)
	case stage == starting:
		err = failure(codeServerNotInitialized, "the first request must be initialize")
	case stage == shutDown:
		err = failure(jsonrpc2.CodeInvalidRequest, "the server is shut down")
	case request.Method == "initialize":
		err = failure(jsonrpc2.CodeInvalidRequest, "the server is initialized already")
	case request.Method == "shutdown":
		s.shutdown()
	case s.requests[request.Method] == nil:
		err = failure(jsonrpc2.CodeMethodNotFound, "there is no method %s", request.Method)
	default:
		s.start(ctx, request)
		return
	}
	reply(ctx, conn, request.ID, result, err)
}

// handleNotification passes over the methods that it does not know, as the protocol asks.
func (s *server) handleNotification(ctx context.Context, request *jsonrpc2.Request) {
	err := s.guarded(func() error {
		switch request.Method {
		case "initialized":
			s.askToWatch(ctx)
		case "$/cancelRequest":
			return take(request, s.cancel)
		case "textDocument/didOpen":
			return take(request, s.didOpen)
		case "textDocument/didChange":
			return take(request, s.didChange)
		case "textDocument/didClose":
			return take(request, s.didClose)
		case "textDocument/didSave":
			s.diskCheckDue.raise()
		case "workspace/didChangeWatchedFiles":
			return take(request, s.didChangeWatchedFiles)
		case "workspace/didChangeWorkspaceFolders":
			return take(request, s.didChangeWorkspaceFolders)
		}
		return nil
	})
	if err != nil {
		s.notify(ctx, "window/logMessage", messageParams{Type: messageError, Message: responseError(err).Message})
	}
}

// start answers a request in the background. One that is cancelled is answered at once, even if its work is at a
// step that cannot stop.
func (s *server) start(ctx context.Context, request *jsonrpc2.Request) {
	working, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	s.running[request.ID] = cancel
	v := s.view
	s.mu.Unlock()
	respond := func(result any, err error) {
		s.mu.Lock()
		delete(s.running, request.ID)
		s.mu.Unlock()
		reply(ctx, s.conn, request.ID, result, err)
	}
	stillWanted := context.AfterFunc(working, func() { respond(nil, context.Canceled) })
	go func() {
		defer cancel()
		var result any
		err := s.guarded(func() (err error) {
			result, err = s.requests[request.Method](working, v, request)
			return err
		})
		if s.currentView().analysis != v.analysis {
			s.findingsDue.raise() // an analysis that has started afresh follows no file until it has read it
		}
		if stillWanted() {
			respond(result, err)
		}
	}()
}

type cancelParams struct {
	ID jsonrpc2.ID `json:"id"`
}

func (s *server) cancel(params cancelParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.running[params.ID]; cancel != nil {
		cancel()
	}
}

// reply sends a response. If that fails the client is gone, which the reader finds out too.
func reply(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, result any, err error) {
	if err != nil {
		_ = conn.ReplyWithError(ctx, id, responseError(err))
	} else {
		_ = conn.Reply(ctx, id, result)
	}
}

func responseError(err error) *jsonrpc2.Error {
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return coded
	}
	if errors.Is(err, context.Canceled) {
		return failure(codeRequestCancelled, "the request was cancelled")
	}
	return failure(codeRequestFailed, "%v", err)
}

// guarded turns a bug in some work into an error. The bug may have left the analysis half built, so that is dropped.
func (s *server) guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Printf("a bug: %v\n\n%s", cause, debug.Stack())
			s.mu.Lock()
			defer s.mu.Unlock()
			s.view = s.view.analysedAfresh(s.view.folders)
			err = failure(jsonrpc2.CodeInternalError, "this is a bug in varmigrate; the server's log has the details")
		}
	}()
	return work()
}
