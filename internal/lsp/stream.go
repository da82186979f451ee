package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/varmigrate/varmigrate/internal/source"
)

// maxMessage leaves room for the largest file that is read, with its escapes.
const maxMessage = 4 * source.MaxSize

// A stream frames messages with headers. The library's own hangs up at a message that does not parse, where JSON-RPC
// asks for an error response.
type stream struct {
	in *bufio.Reader

	mu  sync.Mutex
	out io.Writer
	// broken says why no further message could be found in the input, unless that just ended.
	broken error
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{in: bufio.NewReader(in), out: out}
}

func (s *stream) WriteObject(message any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return jsonrpc2.VSCodeObjectCodec{}.WriteObject(s.out, message)
}

// unmatchedError answers a message whose id is not known.
type unmatchedError struct {
	Version string         `json:"jsonrpc"`
	ID      *int           `json:"id"`
	Error   jsonrpc2.Error `json:"error"`
}

func (s *stream) ReadObject(message any) error {
	for {
		body, err := s.readBody()
		if err != nil {
			return s.end(err)
		}
		if json.Unmarshal(body, message) == nil {
			return nil
		}
		// The decoder's error may quote the message, and so a secret.
		fault := jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "the message is not JSON"}
		if json.Valid(body) {
			fault = jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the message is not one request or response"}
		}
		if err := s.WriteObject(unmatchedError{Version: "2.0", Error: fault}); err != nil {
			return s.end(err)
		}
	}
}

func (s *stream) readBody() ([]byte, error) {
	length := -1
	for {
		line, err := s.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return nil, errNoHeader
		} else if err != nil {
			return nil, err
		}
		name, value, isHeader := strings.Cut(strings.TrimSpace(string(line)), ":")
		switch {
		case !isHeader && name == "" && length >= 0:
			body := make([]byte, length)
			_, err := io.ReadFull(s.in, body)
			return body, err
		case !isHeader || !strings.HasPrefix(strings.ToLower(name), "content-"):
			return nil, errNoHeader
		case strings.EqualFold(name, "Content-Length"):
			if length, err = strconv.Atoi(strings.TrimSpace(value)); err != nil || length < 0 {
				return nil, errNoHeader
			}
			if length > maxMessage {
				return nil, fmt.Errorf("a message is larger than the limit of %d MiB", maxMessage>>20)
			}
		}
	}
}

var errNoHeader = errors.New(
	"the input is not the Language Server Protocol, whose messages start with Content-Length; let an editor run this",
)

// end keeps an error for [stream.err], and gives the library one that it does not log.
func (s *stream) end(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.broken = err
	}
	return io.EOF
}

func (s *stream) err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.broken
}

// Close does nothing, since the input and output are the caller's.
func (*stream) Close() error { return nil }
