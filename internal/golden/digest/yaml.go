// Package digest splits a file into pieces, and gives each a digest that comments, layout and the spelling of its
// expressions do not change.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// size is in bytes. It is that of a masked value's digest, and so of as little use for guessing one.
const size = 4

// Text returns the digest of a text as it is.
func Text(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:size])
}

// Stream is [Text] for a file of any size.
func Stream(in io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, in)
	return hex.EncodeToString(hash.Sum(nil)[:size]), err
}

// YAML gives digests of values, without their comments, quotes, anchors and order of keys.
type YAML struct {
	// Blank takes the expressions out of a string, which is the value of key or an item in that.
	Blank func(key, text string) string
	// Omit tells the entries of mappings that have no meaning, or are compared elsewhere.
	Omit func(key string, value *yaml.Node) bool
	// Rename gives one name to the keys below a parent that a migration turns into each other, and "" to the rest.
	Rename func(parent, key string) string
	// Ordered keeps the order of keys.
	Ordered bool

	known map[keyedNode]string
}

type keyedNode struct {
	key  string
	node *yaml.Node
}

// Of returns the digest of the value of a key.
func (y *YAML) Of(key string, n *yaml.Node) string {
	n = source.Resolve(n)
	if n == nil {
		return Text("null")
	}
	if n.Anchor == "" {
		return Text(y.spell(key, n))
	}
	// Each alias would walk it again, and one may lead back to it.
	at := keyedNode{key, n}
	if _, ok := y.known[at]; !ok {
		if y.known == nil {
			y.known = map[keyedNode]string{}
		}
		y.known[at] = ""
		y.known[at] = Text(y.spell(key, n))
	}
	return y.known[at]
}

// Documents returns one digest for all the documents of a file.
func (y *YAML) Documents(parsed *source.YAML) string {
	return y.Of("", &yaml.Node{Kind: yaml.SequenceNode, Content: parsed.Documents})
}

func (y *YAML) spell(key string, n *yaml.Node) string {
	tag := ""
	if !strings.HasPrefix(n.Tag, "!!") || n.Style&yaml.TaggedStyle != 0 {
		tag = n.Tag
	}
	var members []string
	switch n.Kind {
	case yaml.MappingNode:
		for name, value := range source.Pairs(n) {
			switch {
			case y.Omit != nil && y.Omit(name.Value, value):
			case y.Rename != nil && y.Rename(key, name.Value) != "":
				members = append(members, y.Rename(key, name.Value)+":"+y.Of(name.Value, value))
			default:
				members = append(members, y.Of("", name)+":"+y.Of(name.Value, value))
			}
		}
		if !y.Ordered {
			slices.Sort(members)
		}
		return tag + "{" + strings.Join(members, ",")
	case yaml.SequenceNode:
		for _, item := range n.Content {
			members = append(members, y.Of(key, item))
		}
		return tag + "[" + strings.Join(members, ",")
	}
	if word, ok := plainWord(n); ok {
		return tag + word
	}
	if y.Blank != nil && tag != "!unsafe" {
		return tag + strconv.Quote(y.Blank(key, n.Value))
	}
	return tag + strconv.Quote(n.Value)
}

var numeric = lazy.Regexp(`^[-+]?(\d[\d_:.a-fA-FxoTtZ+-]*|\.(\d[\d_eE+-]*|inf|Inf|INF|nan|NaN|NAN))$`)

// plainWord spells a scalar that YAML 1.1 may take for something else than a string.
func plainWord(n *yaml.Node) (string, bool) {
	if n.Style&^yaml.TaggedStyle != 0 {
		return "", false
	}
	switch n.Value {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return "true", true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return "false", true
	case "", "~", "null", "Null", "NULL":
		return "null", true
	}
	return n.Value, numeric().MatchString(n.Value)
}
