package assist

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// The most of each kind that a hover lists.
const (
	fewCases  = 8
	fewHosts  = 5
	fewLosers = 5
	fewPlaces = 3
	fewDoubts = 3
)

// describeValues words the answers to a question. defined holds all the definitions of its name.
func describeValues(q question, overview *explain.Overview, defined []*varfile.Var) string {
	heading := code(q.Name)
	if q.InHostvars {
		heading += " in `hostvars`"
	}
	if q.when != "" {
		heading += ", " + q.when
	}
	paragraphs := []string{heading}
	cases := overview.Cases
	// At a definition, the hosts that it bears on matter most.
	slices.SortStableFunc(cases, func(a, b *explain.Case) int { return q.distanceOf(a) - q.distanceOf(b) })
	for _, c := range cases[:min(fewCases, len(cases))] {
		paragraphs = append(paragraphs, q.describeCase(c, overview.Inventories > 1))
	}
	if len(cases) > fewCases {
		paragraphs = append(paragraphs, "And "+counted(len(cases)-fewCases, "more answer")+".")
	}
	if overview.NotAsked > 0 {
		paragraphs = append(paragraphs, "Not asked: "+counted(overview.NotAsked, "more host")+
			", whose values may differ. `varmigrate explain` asks them all.")
	}
	if len(cases) == 0 {
		paragraphs = append(paragraphs, "No host of an inventory is in a play that comes here.")
	}
	if len(defined) > 0 && !slices.ContainsFunc(cases, func(c *explain.Case) bool { return c.Winner != nil }) {
		places := someOf(defined, fewPlaces, func(v *varfile.Var) string { return placeOf(v.File.Path, v.Line) })
		paragraphs = append(paragraphs, "It is defined at "+places+".")
	}
	return strings.Join(paragraphs, "\n\n")
}

func (q question) isHere(d *explain.Definition) bool {
	return q.here != nil && d != nil && d.File == q.here.File.Path && d.Line == q.here.Line
}

func (q question) distanceOf(c *explain.Case) int {
	switch {
	case q.isHere(c.Winner):
		return 0
	case slices.ContainsFunc(c.Losers, func(loser *explain.Loser) bool { return q.isHere(&loser.Definition) }):
		return 1
	}
	return 2
}

func (q question) describeCase(c *explain.Case, namesInventories bool) string {
	lines := []string{"**On** " + describeHostSets(c.HostSets, namesInventories) + ": " + describeValue(c.Answer)}
	if len(c.DependsOn) > 0 {
		lines[0] += " (not certain)"
	}
	if c.Winner != nil {
		from := "- From " + q.describeDefinition(c.Winner)
		if written := c.Written.String(); written != "null" {
			from += ": " + codeUpTo(written, shortValue)
		}
		lines = append(lines, from)
	}
	for _, loser := range c.Losers[:min(fewLosers, len(c.Losers))] {
		lines = append(lines, "- "+q.describeLoser(loser, c.Winner != nil))
	}
	if len(c.Losers) > fewLosers {
		lines = append(lines, "- And "+counted(len(c.Losers)-fewLosers, "more definition"))
	}
	for _, doubt := range c.Doubts[:min(fewDoubts, len(c.Doubts))] {
		lines = append(lines, "- Depends on: "+prose(strings.ReplaceAll(doubt, "which --facts", "which explain --facts")))
	}
	if len(c.Doubts) > fewDoubts {
		lines = append(lines, "- And "+counted(len(c.Doubts)-fewDoubts, "more reason"))
	}
	if plays := describePlays(c.Plays); plays != "" {
		lines = append(lines, "- "+plays)
	}
	return strings.Join(lines, "\n")
}

func describeValue(a *explain.Answer) string {
	switch {
	case a.Error != "":
		return "no value: " + prose(a.Error)
	case a.Undefined || a.Unresolved && a.Value.String() == "null":
		return a.Shown()
	case a.Unresolved:
		return "only a run can work out " + code(a.Shown())
	}
	return code(a.Shown())
}

func describeHostSets(sets []*explain.HostSet, namesInventories bool) string {
	var parts []string
	for _, set := range sets[:min(fewPlaces, len(sets))] {
		part := describeHosts(set)
		if namesInventories {
			part += " of " + code(set.Inventory)
		}
		parts = append(parts, part)
	}
	if len(sets) > fewPlaces {
		parts = append(parts, fmt.Sprintf("hosts of %d more", len(sets)-fewPlaces))
	}
	return strings.Join(parts, "; ")
}

func describeHosts(set *explain.HostSet) string {
	rest := someOf(set.Rest, fewHosts, code)
	if len(set.Groups) == 0 {
		return rest
	}
	groups := "group " + code(set.Groups[0])
	if len(set.Groups) > 1 {
		groups = "groups " + someOf(set.Groups, fewHosts, code)
	}
	if rest != "" {
		groups += " and " + rest
	}
	return fmt.Sprintf("%s (%s)", groups, counted(len(set.Hosts), "host"))
}

func (q question) describeDefinition(d *explain.Definition) string {
	level := d.Level
	if d.Owner != "" && !strings.Contains(d.File, d.Owner) {
		level += " of " + code(d.Owner)
	}
	switch {
	case q.isHere(d):
		return "**this definition** (" + level + ")"
	case d.File != "":
		return placeOf(d.File, d.Line) + " (" + level + ")"
	}
	return level
}

func (q question) describeLoser(loser *explain.Loser, hasWinner bool) string {
	verb := "Hides "
	switch {
	case loser.MayWin:
		verb = "Or from "
	case !hasWinner:
		verb = "Not from "
	}
	text := verb + q.describeDefinition(&loser.Definition)
	if loser.Partly {
		text += ", for some"
	}
	if value := loser.Value.String(); value != "null" {
		text += ": " + codeUpTo(value, shortValue)
	}
	if loser.Why != "" {
		text += "; " + prose(loser.Why)
	}
	return text
}

// describePlays is empty if there are only plays that no file has.
func describePlays(plays []*plan.Play) string {
	written := slices.DeleteFunc(slices.Clone(plays), func(play *plan.Play) bool { return play.Book.File.Path == "" })
	places := someOf(written, fewPlaces, func(play *plan.Play) string {
		return placeOf(play.Book.File.Path, play.Node.Line)
	})
	switch {
	case len(written) > 1:
		return "In the plays at " + places
	case len(written) == 1:
		return "In the play at " + places
	case plays[0].Run.Invented:
		return "No playbook comes here, so its role or file is taken to run alone"
	}
	return ""
}
