package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/internal/source"
)

const byteOrderMark = "\ufeff"

// textArgument returns the command's one argument, or else standard input without the line end that echo adds.
func textArgument(c *cli.Command) (string, error) {
	switch {
	case c.NArg() > 1:
		return "", usageError(c, errors.New("give the text as one argument, in quotes"))
	case c.NArg() == 1 && c.Args().First() != "-":
		return c.Args().First(), nil
	}
	file, err := source.ReadFrom("standard input", os.Stdin)
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(file.Text, byteOrderMark), "\n"), "\r"), nil
}

type request struct {
	Expr *string         `json:"expr"`
	Vars json.RawMessage `json:"vars"`
}

type failure struct {
	Error string `json:"error"`
}

// answerLines answers each line of standard input at once, so that a program can hold a conversation with it.
func answerLines(c *cli.Command, answer func(request) any) error {
	if c.Args().Present() {
		return usageError(c, errors.New("--jsonl reads standard input, and takes no argument"))
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, source.MaxSize)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(byteOrderMark)))
		if len(line) == 0 {
			continue
		}
		var r request
		var reply any
		switch err := json.Unmarshal(line, &r); {
		case err != nil:
			reply = failure{fmt.Sprintf("line %d is not a request: %v", number, err)}
		case r.Expr == nil:
			reply = failure{fmt.Sprintf(`line %d has no "expr"`, number)}
		default:
			reply = answer(r)
		}
		if err := report.JSONLine(os.Stdout, reply); err != nil {
			return err
		}
	}
	return lines.Err()
}
