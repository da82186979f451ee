package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/varmigrate/varmigrate/internal/parallel"
)

func TestLifeCycle(t *testing.T) {
	c := newClient(t, project)
	c.refused(-32002, "shutdown", nil)
	c.openWith("early.yml", "a: [")
	c.refused(-32602, "initialize", object{"capabilities": 1})
	result := c.initialize(object{}, c.dir)
	same(t, result.ServerInfo, serverInfo{Name: "varmigrate", Version: "1.2.3"})
	same(t, result.Capabilities.PositionEncoding, "utf-16")
	same[any](t, result.Capabilities.RenameProvider, true)
	same(t, result.Capabilities.CodeActionProvider, nil)
	same(t, len(c.server.currentView().documents), 0)

	c.refused(-32600, "initialize", object{})
	c.refused(-32601, "textDocument/formatting", object{})
	c.refused(-32601, "$/unknown", nil)
	c.refused(-32602, "textDocument/hover", nil)
	c.refused(-32602, "textDocument/hover", object{"position": "here"})
	c.notify("$/setTrace", object{"value": "off"})
	c.notify("$/cancelRequest", object{"id": "none"})
	c.notify("textDocument/didOpen", []int{1})

	same(t, call[any](c, "shutdown", nil), nil)
	contains(t, c.received("window/logMessage"), "parameters of textDocument/didOpen")
	same(t, c.received("client/registerCapability"), "")
	c.refused(-32600, "textDocument/hover", object{})
	c.notify("exit", nil)
	c.must(<-c.ended)
}

func TestLeavingWithoutShutdown(t *testing.T) {
	for _, leave := range []func(*client){
		func(c *client) { c.notify("exit", nil) },
		func(c *client) { c.must(c.conn.Close()) },
	} {
		c := start(t, project)
		leave(c)
		if err := <-c.ended; !errors.Is(err, ErrNoShutdown) {
			t.Errorf("got %v", err)
		}
	}
}

func framed(bodies ...string) (text string) {
	for _, body := range bodies {
		text += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return text
}

func TestABadMessageIsAnswered(t *testing.T) {
	in := framed(`{"id": 1, "meth`, `{"id": 1}`, `[]`, `{"id": "a", "method": "initialize", "params": {}}`+"\n") +
		"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n" +
		strings.ToLower(framed(`{"id": 2, "method": "shutdown"}`))
	var out bytes.Buffer
	if err := Serve(t.Context(), strings.NewReader(in), &out, Options{Log: io.Discard}); err != nil {
		t.Fatal(err)
	}
	contains(t, out.String(), `"id":null,"error":{"code":-32700`, `"id":"a","result":{`, `"id":2,"result":null`)
	same(t, strings.Count(out.String(), `"code":-32600`), 2)
}

func TestInputThatIsNotTheProtocol(t *testing.T) {
	for in, want := range map[string]string{
		"hello\n":                           "Content-Length",
		`{"method": "exit"}` + "\n":         "Content-Length",
		"Content-Length: -1\r\n\r\n":        "Content-Length",
		strings.Repeat("x", 10_000):         "Content-Length",
		"Content-Length: 999999999\r\n\r\n": "limit of 256 MiB",
	} {
		contains(t, fmt.Sprint(Serve(t.Context(), strings.NewReader(in), io.Discard, Options{Log: io.Discard})), want)
	}
}

func TestABugFailsOneRequest(t *testing.T) {
	c := newClient(t, project)
	c.server.requests["bug"] = func(context.Context, *view, *jsonrpc2.Request) (any, error) {
		var workers parallel.Group
		workers.Go(func() { panic("on purpose") })
		workers.Wait()
		return nil, nil
	}
	c.initialize(capabilities(), c.dir)
	c.open("site.yml")
	c.replace("site.yml", "listen_port", "listen_prot")
	c.findings("site.yml", "undefined-variable")
	c.refused(-32603, "bug", nil)
	contains(t, c.received("log"), "on purpose", "lifecycle_test.go")
	contains(t, c.places("textDocument/references", c.at("site.yml", "listen_prot")), "site.yml:4:listen_prot")
	c.write("group_vars/all.yml", "listen_prot: 1\n")
	c.findings("site.yml")
}

func TestCancelledWorkIsAnsweredAtOnce(t *testing.T) {
	c := newClient(t, project)
	stopped := make(chan bool)
	c.server.requests["slow"] = func(ctx context.Context, _ *view, _ *jsonrpc2.Request) (any, error) {
		<-ctx.Done()
		stopped <- true
		return nil, nil
	}
	c.initialize(capabilities(), c.dir)
	for _, id := range []jsonrpc2.ID{{Num: 100}, {Str: "a", IsString: true}} {
		waiter, err := c.conn.DispatchCall(t.Context(), "slow", nil, jsonrpc2.PickID(id))
		c.must(err)
		c.refused(-32601, "another", nil)
		c.notify("$/cancelRequest", object{"id": id})
		c.wantCode(-32800, waiter.Wait(t.Context(), nil))
		<-stopped
	}
}

func TestARequestThatAnEditOvertakes(t *testing.T) {
	for _, method := range []string{"textDocument/rename", "textDocument/hover", "textDocument/codeAction"} {
		c := newClient(t, project)
		edited := make(chan bool)
		answer := c.server.requests[method]
		c.server.requests[method] = func(ctx context.Context, v *view, request *jsonrpc2.Request) (any, error) {
			<-edited
			return answer(ctx, v, request)
		}
		c.initialize(capabilities(), c.dir)
		c.open("site.yml")
		params := c.at("site.yml", "listen_port")
		params["newName"] = "port_number"
		waiter, err := c.conn.DispatchCall(t.Context(), method, params)
		c.must(err)
		c.replace("site.yml", "- hosts", "# a new line\n- hosts")
		c.findings("site.yml")
		close(edited)
		c.wantCode(-32801, waiter.Wait(t.Context(), nil))
	}
}
