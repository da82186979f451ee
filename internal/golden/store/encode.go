package store

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// formatVersion is that of the format that is written.
const formatVersion = 2

const (
	header    = "varmigrate golden snapshot, format "
	extension = ".txtar"
	// lastSection shows that a file was not cut short.
	lastSection = "end"
	// everyPlay stands for all the plays, of a target or a playbook, that run on some hosts.
	everyPlay = "*"
)

// field spells a text so that it is one field of one line, and cannot be taken for a marker of txtar's or of git's.
func field(text string) string {
	if text == "" || text == everyPlay || strings.ContainsAny(text[:1], `"-<=>|`) || text != strings.TrimSpace(text) ||
		!Printable(text) {
		return strconv.Quote(text)
	}
	return text
}

// Printable reports whether a text is all visible characters and blanks.
func Printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

func line(texts ...string) string {
	for i, text := range texts {
		texts[i] = field(text)
	}
	return strings.Join(texts, "\t")
}

var (
	plainSource = lazy.Regexp(`^[a-z0-9_][a-z0-9_./-]{0,150}$`)
	oddInName   = lazy.Regexp(`[^A-Za-z0-9_.+-]|^\.`)
)

// fileName names a source's snapshot. Names differ even where a file system ignores case.
func fileName(source string) string {
	name := strings.ReplaceAll(source, "/", "+")
	if !plainSource().MatchString(source) {
		name = oddInName().ReplaceAllString(name, "_")
		digest := sha256.Sum256([]byte(source))
		name = fmt.Sprintf("%s~%x", name[:min(len(name), 100)], digest[:4])
	}
	return name + extension
}

// orderedSections are those whose lines are not sorted. The order of plays is how a renamed one is recognised.
var orderedSections = []string{"plays", "texts", "tasks", "order"}

// sections holds blocks of lines by source, section and the heading of the block.
type sections map[string]map[string]map[string][]string

func (s sections) add(kind, home, heading string, lines ...string) {
	source := sourceOf(home)
	name := kind + " " + field(home)
	if s[source] == nil {
		s[source] = map[string]map[string][]string{}
	}
	if s[source][name] == nil {
		s[source][name] = map[string][]string{}
	}
	s[source][name][heading] = append(s[source][name][heading], lines...)
}

// encode returns the text of each snapshot, by the name of its file.
func (s *State) encode() map[string]string {
	all := sections{}
	for _, e := range s.Expressions {
		all.add("expressions", e.Home, "", strings.TrimSuffix(line(e.Label, e.Text)+"\t"+strings.Join(e.Forms, ","), "\t"))
	}
	for _, f := range s.Findings {
		all.add("findings", f.Home, "", strings.TrimSuffix(line(f.Rule, f.Subject)+"\t"+f.In, "\t"))
	}
	for _, file := range s.Sources {
		file.encode(all)
	}
	texts := &textIndex{names: map[string]textName{}, bySource: map[string][]string{}}
	byName := func(a, b *Target) int { return cmp.Compare(a.Name, b.Name) }
	for _, t := range slices.SortedFunc(slices.Values(s.Targets), byName) {
		t.encode(all)
		t.encodeTasks(all, texts)
	}
	texts.encode(all)
	sources := slices.Collect(maps.Keys(all))
	files := map[string]string{}
	for i, text := range parallel.Map(sources, func(source string) string { return s.snapshotOf(source, all[source]) }) {
		files[fileName(sources[i])] = text
	}
	return files
}

// snapshotOf gives the text of a source's snapshot, from its blocks of lines by section and heading.
func (s *State) snapshotOf(source string, named map[string]map[string][]string) string {
	version := formatVersion
	if slices.Contains(s.Format1, source) { // an update of other paths leaves it without its tasks
		version = 1
	}
	archive := &txtar.Archive{Comment: fmt.Appendf(nil, "%s%d\n", header, version)}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		var data []byte
		for _, heading := range slices.Sorted(maps.Keys(named[name])) {
			if kind, _, _ := strings.Cut(name, " "); !slices.Contains(orderedSections, kind) {
				slices.Sort(named[name][heading])
			}
			data = fmt.Appendf(data, "%s%s\n\n", heading, strings.Join(named[name][heading], "\n"))
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: data})
	}
	archive.Files = append(archive.Files, txtar.File{Name: lastSection})
	return string(txtar.Format(archive))
}

func (c Cell) line() string {
	return strings.TrimSuffix(field(c.Name)+"\t"+string(c.Kind)+"\t"+c.Text, "\t")
}

func (t *Target) encode(all sections) {
	if t.IsManifest() {
		for _, v := range t.Values {
			all.add("parameters", t.Name, "", v.line())
		}
		return
	}
	all.add("hosts", t.Name, "", t.hostLines()...)
	for _, play := range t.Plays {
		all.add("plays", t.Name, "", line(play.Book, play.Name)+"\t"+t.spellHosts(play.Hosts))
	}
	headings := map[[2]string]string{}
	for _, v := range t.Values {
		key := [2]string{v.Plays.Key(), v.Hosts.Key()}
		if headings[key] == "" {
			plays := t.spellPlays(v.Plays, v.Hosts, func(int) bool { return true })
			headings[key] = "for\t" + field(t.Name) + "\t" + t.spellHosts(v.Hosts) + "\n" + plays
		}
		all.add("values", v.From, headings[key], "\t"+v.line())
	}
}

func (t *Target) hostLines() (lines []string) {
	groups := slices.Sorted(maps.Keys(t.Groups))
	alike := map[string][]string{}
	for i, host := range t.Hosts {
		var rest strings.Builder
		for _, group := range groups {
			if t.Groups[group].Has(i) {
				rest.WriteString("\t@" + field(group))
			}
		}
		for _, name := range slices.Sorted(maps.Keys(t.Own[i])) {
			rest.WriteString("\t" + name + "=" + field(t.Own[i][name]))
		}
		alike[rest.String()] = append(alike[rest.String()], host)
	}
	for rest, hosts := range alike {
		for _, term := range Ranges(hosts, spellHost) {
			lines = append(lines, term+rest)
		}
	}
	return lines
}

// spellPlays tells some plays from the others that count and run on the hosts.
func (t *Target) spellPlays(plays, hosts Set, counts func(play int) bool) string {
	chosen := map[string][]string{}
	partly := map[string]bool{}
	for i, play := range t.Plays {
		if plays.Has(i) {
			chosen[play.Book] = append(chosen[play.Book], play.Name)
		} else if counts(i) && !play.Hosts.And(hosts).Empty() {
			partly[play.Book] = true
		}
	}
	if len(partly) == 0 {
		return "in\t" + everyPlay + "\n"
	}
	var text strings.Builder
	for _, book := range slices.Sorted(maps.Keys(chosen)) {
		names := ""
		if partly[book] {
			names = line(chosen[book]...)
		}
		text.WriteString("in\t" + field(book) + "\t" + cmp.Or(names, everyPlay) + "\n")
	}
	return text.String()
}
