package explain

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// An Overview holds the answers for a [Place], with those that are alike folded.
type Overview struct {
	Cases []*Case
	// NotAsked counts the hosts that were left out, since too many have an answer of their own.
	NotAsked int
	// Inventories counts those that were asked.
	Inventories int
}

// A Case is one value from one definition, with the hosts and plays that have it.
type Case struct {
	// Answer is that of the first host. It has no Hosts, and its Others are that host's alone.
	*Answer
	HostSets []*HostSet
	// Plays has each play once, however many playbooks import it.
	Plays []*plan.Play
	// Losers holds the other definitions that any of the hosts has, and Doubts all their doubts.
	Losers []*Loser
	Doubts []string

	answers map[*Answer]bool
}

// A Loser is a definition that does not win, or may not.
type Loser struct {
	Other
	// Partly is set if only some of the case's hosts or plays have it.
	Partly bool

	count int
}

// A HostSet holds some hosts of one inventory.
type HostSet struct {
	Inventory string
	Hosts     []string
	// Groups have none but these hosts, and Rest holds the hosts that are in none of them.
	Groups, Rest []string

	of  *namedInventory
	has map[string]bool
}

// An origin is what two answers must share to be one case.
type origin struct {
	outcome
	winner Definition
}

func (a *Answer) origin() origin {
	key := origin{outcome: a.outcome()}
	if a.Winner != nil {
		key.winner = *a.Winner
	}
	return key
}

type inventoryHost struct {
	of   *namedInventory
	name string
}

type overviewBuilder struct {
	Overview
	byOrigin map[origin]*Case
	byAnswer map[*Answer]*Case
	notAsked map[inventoryHost]bool
}

func newOverviewBuilder(inventories []*namedInventory) *overviewBuilder {
	return &overviewBuilder{
		Overview: Overview{Inventories: len(inventories)},
		byOrigin: map[origin]*Case{},
		byAnswer: map[*Answer]*Case{},
		notAsked: map[inventoryHost]bool{},
	}
}

func (b *overviewBuilder) add(hosts *namedInventory, a hostAnswer) {
	if a.Answer == nil {
		b.notAsked[inventoryHost{hosts, a.host}] = true
		return
	}
	c := b.byAnswer[a.Answer]
	if c == nil {
		c = b.caseFor(a.Answer)
		c.addAnswer(a.Answer)
		b.byAnswer[a.Answer] = c
	}
	if !slices.ContainsFunc(c.Plays, func(play *plan.Play) bool { return play.Play == a.play.Play }) {
		c.Plays = append(c.Plays, a.play)
	}
	// The answers come inventory by inventory.
	if len(c.HostSets) == 0 || c.HostSets[len(c.HostSets)-1].of != hosts {
		c.HostSets = append(c.HostSets, &HostSet{Inventory: hosts.name, of: hosts, has: map[string]bool{}})
	}
	if set := c.HostSets[len(c.HostSets)-1]; !set.has[a.host] {
		set.has[a.host] = true
		set.Hosts = append(set.Hosts, a.host)
	}
}

func (b *overviewBuilder) caseFor(answer *Answer) *Case {
	key := answer.origin()
	if b.byOrigin[key] == nil {
		b.byOrigin[key] = &Case{Answer: answer, answers: map[*Answer]bool{}}
		b.Cases = append(b.Cases, b.byOrigin[key])
	}
	return b.byOrigin[key]
}

func (c *Case) addAnswer(answer *Answer) {
	c.answers[answer] = true
	for _, other := range answer.Others {
		if other.Doubt {
			if !slices.Contains(c.Doubts, other.Why) {
				c.Doubts = append(c.Doubts, other.Why)
			}
			continue
		}
		same := func(l *Loser) bool { return l.Definition == other.Definition && l.MayWin == other.MayWin }
		if i := slices.IndexFunc(c.Losers, same); i >= 0 {
			c.Losers[i].count++
		} else {
			c.Losers = append(c.Losers, &Loser{Other: other, count: 1})
		}
	}
}

func (b *overviewBuilder) finish() *Overview {
	b.NotAsked = len(b.notAsked)
	members := map[*namedInventory][]groupMembers{}
	for _, c := range b.Cases {
		for _, loser := range c.Losers {
			loser.Partly = loser.count < len(c.answers)
		}
		for _, set := range c.HostSets {
			if len(set.Hosts) > 1 && members[set.of] == nil {
				members[set.of] = largestFirst(set.of.Inventory)
			}
			set.nameByGroups(members[set.of])
		}
	}
	return &b.Overview
}

type groupMembers struct {
	name  string
	hosts []*inventory.Host
}

// largestFirst lists the groups that have several hosts. A group of one would only hide that host's name.
func largestFirst(hosts *inventory.Inventory) []groupMembers {
	var all []groupMembers
	for _, group := range hosts.Groups() {
		if members := hosts.Members(group.Name); len(members) > 1 {
			all = append(all, groupMembers{group.Name, members})
		}
	}
	slices.SortStableFunc(all, func(a, b groupMembers) int { return len(b.hosts) - len(a.hosts) })
	return all
}

func (s *HostSet) nameByGroups(groups []groupMembers) {
	named := map[string]bool{}
	for _, group := range groups {
		hasOthers := slices.ContainsFunc(group.hosts, func(h *inventory.Host) bool { return !s.has[h.Name] })
		if hasOthers || !slices.ContainsFunc(group.hosts, func(h *inventory.Host) bool { return !named[h.Name] }) {
			continue
		}
		s.Groups = append(s.Groups, group.name)
		for _, host := range group.hosts {
			named[host.Name] = true
		}
	}
	s.Rest = slices.DeleteFunc(slices.Clone(s.Hosts), func(host string) bool { return named[host] })
}
