package jinja

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A timestamp is Python's date or datetime, held as the text that Python prints for it.
type timestamp struct{ text string }

func (t timestamp) String() string { return t.text }

func (t timestamp) isoFormat() string { return strings.Replace(t.text, " ", "T", 1) }

// MarshalText lets a host write a result that holds a date as JSON.
func (t timestamp) MarshalText() ([]byte, error) { return []byte(t.isoFormat()), nil }

// An instant is the same for timestamps that are equal. Those of different layouts never are, and have no order.
type instant struct {
	layout       string
	microseconds int64
}

const zonedLayout = time.DateTime + "-07:00"

func (t timestamp) parse() (time.Time, string) {
	for _, layout := range []string{time.DateOnly, time.DateTime, zonedLayout} {
		if parsed, err := time.Parse(layout, t.text); err == nil {
			return parsed, layout
		}
	}
	fail("%s is not a date", Repr(t.text))
	return time.Time{}, ""
}

func (t timestamp) instant() instant {
	parsed, layout := t.parse()
	return instant{layout, parsed.UnixMicro()}
}

func (t timestamp) typeName() string {
	if len(t.text) == len(time.DateOnly) {
		return "date"
	}
	return "datetime"
}

var timestampFields = []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

func (t timestamp) fields() []any {
	at, layout := t.parse()
	fields := []any{at.Year(), int(at.Month()), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond() / 1000}
	if layout == time.DateOnly {
		return fields[:3]
	}
	return fields
}

// What else Python's date or datetime has. To call one of these undefined would let default hide the difference.
var timestampRefusals = strings.Fields(
	`astimezone combine ctime date dst fold fromisocalendar fromisoformat fromordinal fromtimestamp isocalendar
		isoformat isoweekday max min now replace resolution strftime strptime time timestamp timetuple timetz today
		toordinal tzinfo tzname utcfromtimestamp utcnow utcoffset utctimetuple weekday`,
)

func (t timestamp) attribute(name string) (any, bool) {
	if slices.Contains(timestampRefusals, name) {
		panic(limitError(fmt.Sprintf("the attribute %s of a date is not supported", name)))
	}
	if at, fields := slices.Index(timestampFields, name), t.fields(); 0 <= at && at < len(fields) {
		return fields[at], true
	}
	return nil, false
}

func (t timestamp) repr() string {
	fields := t.fields()
	for len(fields) > slices.Index(timestampFields, "second") && fields[len(fields)-1] == 0 {
		fields = fields[:len(fields)-1]
	}
	arguments := strings.TrimSuffix(Repr(Tuple(fields)), ")")
	if at, layout := t.parse(); layout == zonedLayout {
		const day = 24 * 60 * 60
		switch _, offset := at.Zone(); {
		case offset == 0:
			arguments += ", tzinfo=datetime.timezone.utc"
		case offset > 0:
			arguments += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(seconds=%d))", offset)
		default:
			arguments += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=%d))", day+offset)
		}
	}
	return "datetime." + t.typeName() + arguments + ")"
}
