//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/textproto"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

type object = map[string]any

// A client is as much of an editor as it takes to time the language server.
type client struct {
	server *exec.Cmd
	in     io.WriteCloser
	out    *textproto.Reader
	// sent numbers the requests and the versions of documents.
	sent int
}

type message struct {
	ID     int
	Method string
	Result json.RawMessage
	Error  json.RawMessage
	Params struct {
		URI     string
		Version int
	}
}

func startServer(program, dir string) *client {
	c := &client{server: exec.Command(program, "lsp")}
	c.server.Dir = dir
	c.server.Stderr = os.Stderr
	var err error
	c.in, err = c.server.StdinPipe()
	check(err)
	out, err := c.server.StdoutPipe()
	check(err)
	c.out = textproto.NewReader(bufio.NewReader(out))
	check(c.server.Start())
	c.request("initialize", object{
		"rootUri":      uriOf(dir),
		"capabilities": object{"general": object{"positionEncodings": []string{"utf-8"}}},
	})
	c.send(object{"method": "initialized", "params": object{}})
	return c
}

func (c *client) stop() {
	c.request("shutdown", nil)
	c.send(object{"method": "exit"})
	check(c.server.Wait())
}

func uriOf(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func (c *client) send(content object) {
	content["jsonrpc"] = "2.0"
	body, err := json.Marshal(content)
	check(err)
	_, err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	check(err)
}

func (c *client) await(wanted func(message) bool) message {
	for {
		header, err := c.out.ReadMIMEHeader()
		check(err)
		length, err := strconv.Atoi(header.Get("Content-Length"))
		check(err)
		body := make([]byte, length)
		_, err = io.ReadFull(c.out.R, body)
		check(err)
		var received message
		check(json.Unmarshal(body, &received))
		if wanted(received) {
			return received
		}
	}
}

func (c *client) request(method string, params object) json.RawMessage {
	c.sent++
	c.send(object{"id": c.sent, "method": method, "params": params})
	answer := c.await(func(m message) bool { return m.Method == "" && m.ID == c.sent })
	if answer.Error != nil {
		log.Fatalf("%s: %s", method, answer.Error)
	}
	return answer.Result
}

// open and change return once the findings of that text have come.
func (c *client) open(path, text string) {
	c.sent++
	document := object{"uri": uriOf(path), "version": c.sent, "languageId": "yaml", "text": text}
	c.send(object{"method": "textDocument/didOpen", "params": object{"textDocument": document}})
	c.awaitFindings(path)
}

func (c *client) change(path, text string) {
	c.sent++
	c.send(object{"method": "textDocument/didChange", "params": object{
		"textDocument":   object{"uri": uriOf(path), "version": c.sent},
		"contentChanges": []object{{"text": text}},
	}})
	c.awaitFindings(path)
}

func (c *client) awaitFindings(path string) {
	c.await(func(m message) bool {
		return m.Method == "textDocument/publishDiagnostics" && m.Params.URI == uriOf(path) && m.Params.Version == c.sent
	})
}

// hover asks about the end of a text, with which the file starts.
func (c *client) hover(path, before string) {
	at := object{"line": strings.Count(before, "\n"), "character": len(before) - strings.LastIndex(before, "\n") - 1}
	answer := c.request("textDocument/hover", object{"textDocument": object{"uri": uriOf(path)}, "position": at})
	if string(answer) == "null" {
		log.Fatalf("%s has no hover at %v", path, at)
	}
}

// mebibytes gives the server's resident memory.
func (c *client) mebibytes() float64 {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(c.server.Process.Pid)).Output()
	check(err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	check(err)
	return kibibytes / 1024
}
