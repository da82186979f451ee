package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
	"golang.org/x/tools/txtar"
)

// patience only keeps a broken test from hanging.
const patience = time.Minute

// object is JSON that the tests spell out, so that they do not lean on the server's own names for its keys.
type object = map[string]any

// A client is a small editor, with a folder of its own and a server in the same process.
type client struct {
	t      *testing.T
	dir    string
	server *server
	conn   *jsonrpc2.Conn
	ended  chan error

	encoding encoding
	texts    map[string]string
	versions map[string]int

	mu        sync.Mutex
	published map[string][]publishDiagnosticsParams // by path
	// others holds the parameters of the server's other messages by method, and its log under "log".
	others map[string][]string
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// newClient writes the files of a txtar, and connects to a server that is not yet initialized.
func newClient(t *testing.T, files string) *client {
	t.Helper()
	c := &client{
		t:         t,
		dir:       filepath.Join(t.TempDir(), "my ops #1 é"),
		ended:     make(chan error, 1),
		texts:     map[string]string{},
		versions:  map[string]int{},
		published: map[string][]publishDiagnosticsParams{},
		others:    map[string][]string{},
	}
	for _, file := range txtar.Parse([]byte(files)).Files {
		c.write(file.Name, string(file.Data))
	}
	c.server = newServer(Options{Version: "1.2.3", Log: c})
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { c.ended <- errors.Join(c.server.serve(t.Context(), serverIn, serverOut), serverOut.Close()) }()
	stream := jsonrpc2.NewBufferedStream(pipes{clientIn, clientOut}, jsonrpc2.VSCodeObjectCodec{})
	c.conn = jsonrpc2.NewConn(t.Context(), stream, c)
	t.Cleanup(func() {
		if log := c.received("log"); log != "" && !strings.Contains(log, "on purpose") {
			t.Errorf("the server logged:\n%s", log)
		}
	})
	return c
}

// start is newClient for an editor that can do all, and has its folder open.
func start(t *testing.T, files string) *client {
	t.Helper()
	c := newClient(t, files)
	c.initialize(capabilities(), c.dir)
	return c
}

func capabilities(encodings ...encoding) object {
	return object{
		"general":   object{"positionEncodings": encodings},
		"workspace": object{"workspaceEdit": object{"documentChanges": true}},
		"textDocument": object{
			"publishDiagnostics": object{"relatedInformation": true},
			"hover":              object{"contentFormat": []string{"markdown"}},
			"rename":             object{"prepareSupport": true},
			"codeAction": object{
				"codeActionLiteralSupport": object{},
				"dataSupport":              true,
				"resolveSupport":           object{"properties": []string{"edit"}},
			},
		},
	}
}

func (c *client) initialize(capabilities object, dirs ...string) initializeResult {
	c.t.Helper()
	var folders []object
	for _, dir := range dirs {
		folders = append(folders, object{"uri": uriOf(dir), "name": "folder"})
	}
	params := object{"rootUri": nil, "workspaceFolders": folders, "capabilities": capabilities}
	result := call[initializeResult](c, "initialize", params)
	c.encoding = result.Capabilities.PositionEncoding
	c.notify("initialized", object{})
	return result
}

func (c *client) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var params publishDiagnosticsParams
	if request.Method == "textDocument/publishDiagnostics" && json.Unmarshal(*request.Params, &params) == nil {
		c.published[params.URI.path()] = append(c.published[params.URI.path()], params)
		return
	}
	c.others[request.Method] = append(c.others[request.Method], string(*request.Params))
	if !request.Notif {
		go reply(ctx, conn, request.ID, nil, nil)
	}
}

// Write takes the server's log.
func (c *client) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.others["log"] = append(c.others["log"], string(text))
	return len(text), nil
}

func (c *client) received(method string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.others[method], "\n")
}

func (c *client) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func call[Result any](c *client, method string, params any) (result Result) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	c.must(c.conn.Call(ctx, method, params, &result))
	return result
}

// refused demands an error response with a code, and returns its message.
func (c *client) refused(code int64, method string, params any) string {
	c.t.Helper()
	return c.wantCode(code, c.conn.Call(c.t.Context(), method, params, nil))
}

func (c *client) wantCode(code int64, err error) string {
	c.t.Helper()
	coded, ok := errors.AsType[*jsonrpc2.Error](err)
	if !ok || coded.Code != code {
		c.t.Fatalf("got %v, want the code %d", err, code)
	}
	return coded.Message
}

func (c *client) notify(method string, params any) {
	c.t.Helper()
	c.must(c.conn.Notify(c.t.Context(), method, params))
}

func (c *client) path(name string) string { return filepath.Join(c.dir, filepath.FromSlash(name)) }

func (c *client) uri(name string) documentURI { return uriOf(c.path(name)) }

func (c *client) name(uri documentURI) string {
	c.t.Helper()
	name, err := filepath.Rel(c.dir, uri.path())
	c.must(err)
	return filepath.ToSlash(name)
}

func (c *client) write(name, text string) {
	c.t.Helper()
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o777))
	c.must(os.WriteFile(c.path(name), []byte(text), 0o666))
}

// text returns a file as an editor shows it: without a byte-order mark.
func (c *client) text(name string) string {
	c.t.Helper()
	if text, open := c.texts[name]; open {
		return text
	}
	text, err := os.ReadFile(c.path(name))
	c.must(err)
	return strings.TrimPrefix(string(text), "\ufeff")
}

func (c *client) open(name string) {
	c.t.Helper()
	c.openWith(name, c.text(name))
}

func (c *client) openWith(name, text string) {
	c.t.Helper()
	c.texts[name] = text
	c.versions[name]++
	document := object{"uri": c.uri(name), "languageId": "yaml", "version": c.versions[name], "text": text}
	c.notify("textDocument/didOpen", object{"textDocument": document})
}

func (c *client) close(name string) {
	c.t.Helper()
	delete(c.texts, name)
	c.notify("textDocument/didClose", object{"textDocument": object{"uri": c.uri(name)}})
}

// replace sends an incremental change of the first place that has a text.
func (c *client) replace(name, before, after string) {
	c.t.Helper()
	change := object{"range": c.rangeOf(name, before), "text": after}
	c.send(name, strings.Replace(c.text(name), before, after, 1), change)
}

// retype sends a whole new text.
func (c *client) retype(name, text string) {
	c.t.Helper()
	c.send(name, text, object{"text": text})
}

func (c *client) send(name, text string, change object) {
	c.t.Helper()
	c.texts[name] = text
	c.versions[name]++
	document := object{"uri": c.uri(name), "version": c.versions[name]}
	c.notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{change}})
}

// positionAfter counts without the server's mapper.
func positionAfter(text string, e encoding) position {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	last := text[strings.LastIndex(text, "\n")+1:]
	columns := map[encoding]int{
		encodingUTF8:  len(last),
		encodingUTF16: len(utf16.Encode([]rune(last))),
		encodingUTF32: len([]rune(last)),
	}
	return position{Line: strings.Count(text, "\n"), Character: columns[e]}
}

func (c *client) rangeOf(name, part string) textRange {
	c.t.Helper()
	before, _, found := strings.Cut(c.text(name), part)
	if !found {
		c.t.Fatalf("%s has no %q", name, part)
	}
	return textRange{Start: positionAfter(before, c.encoding), End: positionAfter(before+part, c.encoding)}
}

// at gives the parameters of a request at the start of a text.
func (c *client) at(name, part string) object {
	c.t.Helper()
	return object{"textDocument": object{"uri": c.uri(name)}, "position": c.rangeOf(name, part).Start}
}

func (c *client) offset(text string, p position) int {
	c.t.Helper()
	for i := range text + " " {
		if positionAfter(text[:i], c.encoding) == p {
			return i
		}
	}
	c.t.Fatalf("there is no %v in %q", p, text)
	return 0
}

func (c *client) within(name string, r textRange) string {
	c.t.Helper()
	text := c.text(name)
	return text[c.offset(text, r.Start):c.offset(text, r.End)]
}

// edited returns the new text of each file of an edit, by name.
func (c *client) edited(edit *workspaceEdit) map[string]string {
	c.t.Helper()
	changes := edit.DocumentChanges
	for uri, edits := range edit.Changes {
		changes = append(changes, textDocumentEdit{TextDocument: versionedTextDocumentIdentifier{URI: uri}, Edits: edits})
	}
	texts := map[string]string{}
	for _, change := range changes {
		name := c.name(change.TextDocument.URI)
		_, open := c.texts[name]
		if version := change.TextDocument.Version; edit.Changes == nil &&
			(open != (version != nil) || open && *version != c.versions[name]) {
			c.t.Errorf("the edit of %s is for another version", name)
		}
		old := c.text(name)
		slices.SortStableFunc(change.Edits, func(a, b textEdit) int {
			return c.offset(old, a.Range.Start) - c.offset(old, b.Range.Start)
		})
		done := 0
		for _, e := range change.Edits {
			texts[name] += old[done:c.offset(old, e.Range.Start)] + e.NewText
			done = c.offset(old, e.Range.End)
		}
		texts[name] += old[done:]
	}
	return texts
}

func (c *client) eventually(check func() error) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			c.must(err)
			return
		}
	}
}

// findings waits until a file's present version has diagnostics with exactly some codes. An error has the code "".
func (c *client) findings(name string, codes ...string) (diagnostics []diagnostic) {
	c.t.Helper()
	c.eventually(func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		all := c.published[c.path(name)]
		if len(all) == 0 {
			return fmt.Errorf("%s has had no diagnostics", name)
		}
		last := all[len(all)-1]
		diagnostics = last.Diagnostics
		_, open := c.texts[name]
		if open != (last.Version != nil) || open && *last.Version != c.versions[name] {
			return fmt.Errorf("the diagnostics of %s are for another version", name)
		}
		hasCode := func(d diagnostic, code string) bool { return d.Code == code }
		if diagnostics == nil || !slices.EqualFunc(diagnostics, codes, hasCode) {
			return fmt.Errorf("%s has %+v, want the codes %q", name, diagnostics, codes)
		}
		return nil
	})
	return diagnostics
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("there is no %q in:\n%s", part, text)
		}
	}
}

const project = `
-- ansible.cfg --
[defaults]
inventory = hosts
-- hosts --
[web]
web1
[db]
db1
-- group_vars/web.yml --
listen_port: 8080
-- roles/app/defaults/main.yml --
listen_port: 80
-- roles/app/tasks/main.yml --
- template: {src: app.conf.j2, dest: /etc/app.conf}
-- roles/app/templates/app.conf.j2 --
é😀 listen {{ listen_port }};
-- site.yml --
- hosts: all
  roles: [app]
  tasks:
    - debug: {msg: "é😀 {{ listen_port }}"}
`
