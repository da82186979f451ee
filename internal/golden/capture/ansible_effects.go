package capture

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/effects"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// longestFile is the most bytes of a rendered file, or of an argument, that are stored as text.
const longestFile = 1 << 20

// notSet stands for an argument in a round that omits it.
const notSet = "(not set)"

// A lastEffect is what a task did for the host that was last asked, in any run. The next one mostly gets the same.
type lastEffect struct {
	rounds []effects.Round
	answer *answered
}

// taskAnswer gives the cells of a task on a host. It has none if the task does not run there.
func (r *resolver) taskAnswer(host string, q question) *answered {
	effect := r.effects.Of(r.world, host, q.end)
	r.world.Note(effect.Provenance)
	rounds := effect.Rounds
	if len(rounds) == 0 {
		return noCells
	}
	if last := q.task.last.Load(); last != nil && slices.EqualFunc(last.rounds, rounds, sameRound) {
		return last.answer
	}
	cells := append(r.argumentCells(rounds, q.task.Handler), r.fileCells(rounds, q.task.home)...)
	for i := range cells {
		cells[i].Name = q.task.prefix + cells[i].Name
	}
	answer := r.values.intern(cells)
	q.task.last.Store(&lastEffect{rounds, answer})
	return answer
}

func sameRound(a, b effects.Round) bool {
	return a.Action == b.Action && slices.Equal(a.Open, b.Open) && slices.Equal(a.When, b.When) &&
		slices.Equal(a.Files, b.Files)
}

// argumentCells gives one cell for each argument. It has one text, or one for each round if those differ.
func (r *resolver) argumentCells(rounds []effects.Round, handler bool) (cells []store.Cell) {
	texts := map[string][]string{}
	doubted := map[string]bool{}
	set := func(name string, round int, text string) {
		if texts[name] == nil {
			texts[name] = slices.Repeat([]string{notSet}, len(rounds))
		}
		texts[name][round] = text
	}
	for i, round := range rounds {
		set(store.Runs, i, r.runsText(round, handler))
		doubted[store.Runs] = doubted[store.Runs] || slices.Contains(round.Open, vars.OtherItemsDoubt)
		for _, argument := range round.Arguments {
			name := secret.MaskShapes(withoutTags(argument.Name))
			if argument.Keyword {
				name = "(" + name + ")"
			}
			if name != "content" || len(round.Files) == 0 { // that is shown as the file
				set(name, i, r.argumentText(name, argument))
				doubted[name] = doubted[name] || !argument.Value.Certain()
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		all := texts[name]
		if !slices.ContainsFunc(all, func(text string) bool { return text != all[0] }) {
			all = all[:1]
		}
		text := strings.Join(all, store.RoundSeparator)
		cells = append(cells, store.Cell{Name: name, Kind: kindOf(!doubted[name]), Text: text})
	}
	if len(rounds) > 1 {
		cells = append(cells, store.Cell{Name: store.Rounds, Kind: store.Certain, Text: strconv.Itoa(len(rounds))})
	}
	return cells
}

func kindOf(certain bool) store.Kind {
	if certain {
		return store.Certain
	}
	return store.Likely
}

var placeInReason = lazy.Regexp(`\S+:\d+`)

// runsText says what is still to decide whether a round runs, without any place, so that lines can move.
func (r *resolver) runsText(round effects.Round, handler bool) string {
	// Items that are only likely put the arguments in doubt. That is no condition, and a migration may add to it.
	open := slices.DeleteFunc(
		slices.Clone(round.Open),
		func(reason string) bool { return reason == vars.OtherItemsDoubt },
	)
	if len(open) == 0 {
		return store.Always
	}
	var conditions, reasons []string
	if handler {
		conditions = []string{"notified"}
	}
	for _, when := range round.When {
		conditions = append(conditions, store.UnknownPart(r.quoted(when.Value, false)))
	}
	for _, reason := range open {
		isTold := strings.Contains(reason, ": ") || handler && strings.Contains(reason, "notified")
		if !isTold {
			reasons = append(reasons, placeInReason().ReplaceAllString(reason, "a task"))
		}
	}
	text := "maybe"
	if len(conditions) > 0 {
		text = "if " + strings.Join(conditions, " and ")
	}
	if len(reasons) > 0 {
		text += " (" + strings.Join(slices.Compact(slices.Sorted(slices.Values(reasons))), "; ") + ")"
	}
	return text
}

var markSigns = strings.NewReplacer("«", "<", "»", ">")

// quoted gives an expression as it may stand in an unknown part.
func (r *resolver) quoted(expression string, givesSecret bool) string {
	expression = markSigns.Replace(strings.Join(strings.Fields(expression), " "))
	isPlain := bareName().MatchString(expression) || sealedText().MatchString(`"`+expression+`"`)
	if (givesSecret || r.mask.Mentioned(expression) || secret.Shaped(expression)) && !isPlain {
		return store.Masked("", expression)
	}
	return expression
}

func (r *resolver) argumentText(name string, argument effects.Argument) string {
	if argument.Expression && argument.Value.Err == nil {
		return r.expressionsText(argument.Value)
	}
	return cmp.Or(r.shownText(name, argument.Value), `""`)
}

// expressionsText gives the conditions of a keyword such as changed_when, which only a run can judge.
func (r *resolver) expressionsText(written *vars.Rendered) string {
	var value any
	if json.Unmarshal([]byte(written.Text()), &value) != nil {
		return r.shownText("", written)
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var texts []string
	for _, item := range items {
		text, isExpression := item.(string)
		if isExpression {
			text = store.UnknownPart(r.quoted(text, written.Masked() != written.Text()))
		} else {
			text = r.quoted(fmt.Sprint(item), false)
		}
		texts = append(texts, text)
	}
	return cmp.Or(strings.Join(texts, " and "), "[]")
}

// shownText gives a text as it is on every machine, with a digest for each secret. name makes those differ.
func (r *resolver) shownText(name string, rendered *vars.Rendered) string {
	switch {
	case rendered.Err != nil && rendered.Private:
		return store.Private
	case rendered.Err != nil:
		return store.Fails
	}
	if rendered.Located {
		rendered = r.withoutFoldersAbove(rendered)
	}
	text := rendered.MaskedWith(func(hidden string) string { return store.Masked(name, r.forDigest(hidden)) })
	if len(text) > longestFile {
		return sizeAndDigest(r.forDigest(text))
	}
	if !store.HasUnknown(text) {
		return r.withoutRoot(text)
	}
	// An expression may spell out a part of the secret that its argument or its line names.
	var shown strings.Builder
	for line := range strings.Lines(r.withoutRoot(text)) {
		givesSecret := store.HasUnknown(line) && (r.mask.Mentioned(name) || r.mask.Mentioned(line))
		shown.WriteString(store.ReplaceUnknown(line, func(expression string) string {
			return r.quoted(expression, givesSecret)
		}))
	}
	return shown.String()
}

// forDigest leaves out the expressions that a text quotes, since a migration respells them.
func (r *resolver) forDigest(text string) string {
	return store.ReplaceUnknown(r.withoutRoot(text), func(expression string) string {
		if strings.HasPrefix(expression, "(vaulted ") {
			return expression
		}
		return ""
	})
}

func sizeAndDigest(text string) string {
	digest := sha256.Sum256([]byte(text))
	return fmt.Sprintf("(%d bytes, sha256 %x)", len(text), digest[:6])
}

func (r *resolver) fileCells(rounds []effects.Round, home string) (cells []store.Cell) {
	for _, round := range rounds {
		for _, file := range round.Files {
			text := r.shownText("file", file.Text)
			if file.Binary && file.Text.Err == nil && !file.Text.Private {
				text = sizeAndDigest(file.Text.Text())
			}
			source := home
			if f := file.Text.Source; f != nil && (!f.Private() || f.Privacy() == varfile.Encrypted) {
				source = r.publicName(f)
			}
			dest := strings.ReplaceAll(r.shownText("dest", file.Dest), "\n", `\n`)
			certain := file.Text.Certain() && file.Dest.Certain() && len(round.Open) == 0
			cells = append(cells, store.FileCell(len(cells)+1, kindOf(certain), source, dest, text))
		}
	}
	return cells
}

// publicName is [capture.name] for a file that is asked for often.
func (p *ansibleProject) publicName(f *varfile.File) string {
	return cached(&p.fileNames, f, func() string { return p.name(f.Abs) })
}
