package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// maxRangeHosts is the most names that the ranges of one inventory may give together.
const maxRangeHosts = 100_000

var errTooManyHosts = fmt.Errorf("the inventory's ranges give more than %d hosts", maxRangeHosts)

var (
	hostRange = lazy.Regexp(`\[\w+:\w+(?::\d+)?\]`)
	hostName  = lazy.Regexp(`^(?:(?:[\pL\pN_][\pL\pN_-]*)?[\pL\pN](?:\.|$))+$`)
)

// isAddress reports whether text is a host's name or IP address, which may hold ranges.
func isAddress(text string) bool {
	text = hostRange().ReplaceAllString(text, "0")
	_, err := netip.ParseAddr(text)
	return err == nil || hostName().MatchString(text) && !strings.HasSuffix(text, ".")
}

// splitPort splits host:port and [address]:port. Anything else is returned whole, with port 0.
func splitPort(text string) (host string, port int) {
	colon := strings.LastIndexByte(text, ':')
	number, err := strconv.ParseUint(text[colon+1:], 10, 31)
	if colon < 1 || err != nil {
		return text, 0
	}
	host = text[:colon]
	if host[0] == '[' && host[colon-1] == ']' && isAddress(host[1:colon-1]) {
		return host[1 : colon-1], int(number)
	}
	if isAddress(host) && !strings.Contains(hostRange().ReplaceAllString(host, ""), ":") {
		return host, int(number)
	}
	return text, 0
}

// expand returns the names that a pattern such as db[01:03]-[a:b] stands for, if there are at most limit.
func expand(pattern string, limit int) ([]string, error) {
	const maxLength = 1024
	if len(pattern) > maxLength && strings.Contains(pattern, "[") {
		return nil, fmt.Errorf("a name with ranges may have at most %d bytes", maxLength)
	}
	names := []string{""}
	for {
		head, rest, found := strings.Cut(pattern, "[")
		for i := range names {
			names[i] += head
		}
		if !found {
			return names, nil
		}
		var bounds string
		bounds, pattern, found = strings.Cut(rest, "]")
		if !found {
			return nil, errors.New("a range is not closed")
		}
		parts, err := rangeParts(strings.Split(bounds, ":"), limit/max(len(names), 1))
		if err != nil {
			return nil, err
		}
		var longer []string
		for _, name := range names {
			for _, part := range parts {
				longer = append(longer, name+part)
			}
		}
		names = longer
	}
}

func rangeParts(bounds []string, limit int) ([]string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	errShape := errors.New("a range is [first:last] or [first:last:step], of numbers or of letters")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 || bounds[1] == "" {
		return nil, errShape
	}
	from := cmp.Or(bounds[0], "0")
	to := bounds[1]
	step, err := strconv.ParseInt(bounds[2], 10, 32)
	if err != nil || step < 1 {
		return nil, errors.New("a range's step must be a positive number")
	}
	first := int64(strings.Index(letters, from))
	last := int64(strings.Index(letters, to))
	spell := func(i int64) string { return letters[i : i+1] }
	if first < 0 || last < 0 {
		low, errLow := strconv.ParseUint(from, 10, 62)
		high, errHigh := strconv.ParseUint(to, 10, 62)
		if errLow != nil || errHigh != nil {
			return nil, errShape
		}
		width := 0
		if len(from) > 1 && from[0] == '0' {
			width = len(from)
			if len(to) != width {
				return nil, errors.New("the ends of a range with leading zeros must have the same length")
			}
		}
		first = int64(low)
		last = int64(high)
		spell = func(i int64) string { return fmt.Sprintf("%0*d", width, i) }
	} else if first > last {
		return nil, errors.New("a range of letters must go forwards")
	}
	if (last-first)/step >= int64(limit) {
		return nil, errTooManyHosts
	}
	var parts []string
	for i := first; i <= last; i += step {
		parts = append(parts, spell(i))
	}
	return parts, nil
}
