package render

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// A Mark says what a value or a part of a text was built from.
type Mark uint8

// The marks, which combine.
const (
	Secret Mark = 1 << iota
	Private
	// Doubted is on what is only likely.
	Doubted
	// StandIn is on text that stands for what cannot be known here, such as «unknown: port».
	StandIn
)

// Has reports whether m has any of the marks in other.
func (m Mark) Has(other Mark) bool { return m&other != 0 }

// A Part is a stretch of a rendered text.
type Part struct {
	Text string
	Mark Mark
}

// An Observer is an [Environment] that tells what each expression was built from.
type Observer interface {
	Environment
	// Observe runs the evaluation of an expression, which fills locals with the template's own names that it reads.
	Observe(expression string, locals map[string]any, evaluate func() any) (any, Mark, error)
}

const unknownStart = "«unknown: "

// markSigns keeps an expression from ending its own stand-in.
var markSigns = strings.NewReplacer("«", "<", "»", ">")

// UnknownText stands where only a run can give what an expression does.
func UnknownText(expression string) string {
	return unknownStart + markSigns.Replace(strings.Join(strings.Fields(expression), " ")) + "»"
}

// A marked is a value, in a frame or in the output, with what it was built from.
type marked struct {
	value any
	mark  Mark
	// unknown is set if there is no value.
	unknown bool
	// parts is set for text that the template itself put together.
	parts []Part
	// around is what holds for all of the parts, where mark is what holds for any.
	around Mark
	// macro is set for a name that a macro tag defines.
	macro *definedMacro
	// module is set for a name that an import tag defines.
	module *frame
	// fresh is set for a list or mapping that the template made, and that no variable shares.
	fresh bool
}

func asMarked(value any) marked {
	if m, ok := value.(marked); ok {
		return m
	}
	return marked{value: value}
}

// partsOf prints some output. Neighbours with the same mark become one part.
func partsOf(out []any) []Part {
	var parts []Part
	var text strings.Builder
	var mark Mark
	size := 0
	flush := func() {
		if text.Len() > 0 || mark.Has(Private) { // that something private gave nothing is private too
			parts = append(parts, Part{text.String(), mark})
		}
		text.Reset()
	}
	add := func(part Part) {
		part.Mark &^= Doubted
		if part.Mark != mark {
			flush()
			mark = part.Mark
		}
		text.WriteString(part.Text)
		size += len(part.Text)
		if size > maxText {
			GiveUp("the text is longer than %d MiB", maxText>>20)
		}
	}
	for _, item := range out {
		m := asMarked(item)
		for _, part := range m.parts {
			add(Part{part.Text, part.Mark | m.around})
		}
		if m.parts == nil && m.value != nil {
			add(Part{jinja.Str(m.value), m.mark})
		} else if m.parts == nil && m.mark.Has(Private) {
			add(Part{Mark: Private})
		}
	}
	flush()
	return parts
}

// Join gives the text of some parts, and all their marks.
func Join(parts []Part) (string, Mark) {
	var text strings.Builder
	var mark Mark
	for _, part := range parts {
		text.WriteString(part.Text)
		mark |= part.Mark
	}
	return text.String(), mark
}
