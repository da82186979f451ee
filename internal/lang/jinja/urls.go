package jinja

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() {
	filters.add(table{"urlencode": encodeURL, "urldecode": decodeURL, "urlsplit": urlComponents})
	tests.add(table{
		"uri": func(c *Call) any { _, ok := urlWithScheme(c.Value, c.Arg(0, "schemes", nil)); return ok },
		"urn": func(c *Call) any { _, ok := urlWithScheme(c.Value, NewList("urn")); return ok },
		"url": func(c *Call) any {
			parts, ok := urlWithScheme(c.Value, c.Arg(0, "schemes", nil))
			return ok && (parts.authority != "" || parts.scheme == "file")
		},
	})
}

func encodeURL(c *Call) any {
	var fields []string
	field := func(name, value any) {
		fields = append(fields, url.QueryEscape(Str(name))+"="+url.QueryEscape(Str(value)))
	}
	switch v := c.Value.(type) {
	case *Mapping:
		for name, value := range v.All() {
			field(name, value)
		}
	case *List, Tuple:
		for _, item := range Items(v) {
			pair := Items(item)
			if len(pair) != 2 {
				fail("expected a name and a value, got %s", Repr(item))
			}
			field(pair[0], pair[1])
		}
	default:
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(Str(v)))
	}
	return joinTexts(fields, "&")
}

var urlEscapes = lazy.Regexp(`(\+|%[[:xdigit:]]{2})+`)

func decodeURL(c *Call) any {
	return urlEscapes().ReplaceAllStringFunc(mustString(c.Value), func(escapes string) string {
		text, _ := url.QueryUnescape(escapes) // the form was matched
		if !utf8.ValidString(text) {
			fail("%s is not UTF-8, which is not supported", escapes)
		}
		return text
	})
}

// urlParts is what Python's urlsplit finds. net/url refuses much that Python accepts, and decodes what it keeps.
type urlParts struct{ scheme, authority, path, query, fragment, host, port string }

var (
	urlForm       = lazy.Regexp(`^(?:([a-zA-Z][a-zA-Z\d+.-]*):)?(?://([^/?#]*))?([^?#]*)\??([^#]*)#?(.*)$`)
	bracketedHost = lazy.Regexp(`^\[([^\]]*)\](?::(.*))?$`)
	futureAddress = lazy.Regexp(`^v[[:xdigit:]]+\..+$`)
	urlNoise      = lazy.Regexp(`^[\x00-\x20]+|[\t\r\n]`)
)

func splitURL(text string) (parts urlParts, valid bool) {
	found := urlForm().FindStringSubmatch(urlNoise().ReplaceAllString(text, ""))
	parts = urlParts{
		scheme:    strings.ToLower(found[1]),
		authority: found[2],
		path:      found[3],
		query:     found[4],
		fragment:  found[5],
	}
	for _, r := range parts.authority {
		if r >= utf8.RuneSelf && strings.ContainsAny(norm.NFKC.String(string(r)), "/?#@:") {
			return parts, false
		}
	}
	place := parts.authority[strings.LastIndex(parts.authority, "@")+1:]
	if !strings.ContainsAny(parts.authority, "[]") {
		parts.host, parts.port, _ = strings.Cut(place, ":")
		return parts, true
	}
	found = bracketedHost().FindStringSubmatch(place)
	if found == nil {
		return parts, false
	}
	parts.host = found[1]
	parts.port = found[2]
	address, err := netip.ParseAddr(parts.host)
	return parts, err == nil && address.Is6() || futureAddress().MatchString(parts.host)
}

func urlWithScheme(value, schemes any) (urlParts, bool) {
	text, ok := value.(string)
	if !ok {
		// Python takes anything empty for empty bytes, whose scheme is in no list of strings.
		return urlParts{}, !Truth(value) && !Truth(schemes)
	}
	parts, valid := splitURL(text)
	return parts, valid && (!Truth(schemes) || contains(schemes, parts.scheme))
}

func urlComponents(c *Call) any {
	parts, valid := splitURL(mustString(c.Value))
	if !valid {
		fail("the host of %s is not valid", Repr(c.Value))
	}
	var host, port, user, password any
	if parts.host != "" {
		name, _, _ := strings.Cut(parts.host, "%")
		host = pythonLower(name) + parts.host[len(name):]
	}
	if parts.port != "" {
		number, err := strconv.ParseUint(parts.port, 10, 16)
		if err != nil {
			fail("%s is not a port", Repr(parts.port))
		}
		port = int(number)
	}
	if at := strings.LastIndex(parts.authority, "@"); at >= 0 {
		name, secret, hasSecret := strings.Cut(parts.authority[:at], ":")
		user = name
		if hasSecret {
			password = secret
		}
	}
	components := NewMapping(
		"fragment",
		parts.fragment,
		"hostname",
		host,
		"netloc",
		parts.authority,
		"password",
		password,
		"path",
		parts.path,
		"port",
		port,
		"query",
		parts.query,
		"scheme",
		parts.scheme,
		"username",
		user,
	)
	if wanted := c.Arg(0, "query", ""); Truth(wanted) {
		return mustKey(components, wanted)
	}
	return components
}
