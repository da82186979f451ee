package impact

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// noticeOf returns whether a name is notified. A role's name before it is left out, so that all spellings meet.
func noticeOf(name string) node {
	return node{kind: notice, name: strings.TrimSpace(name[strings.LastIndex(name, ":")+1:])}
}

func (s *side) notified(handler *ansible.Task) node {
	notified := s.gate(handler)
	notified.kind = handlerNotified
	return notified
}

// addNotices links a step to the names that it notifies.
func (s *side) addNotices(step *plan.Step) {
	eachScalar(step.Keyword("notify"), func(name *yaml.Node) {
		sent := noticeOf(name.Value)
		if ansible.Templated(name.Value) {
			sent = allNotices
		}
		s.link(sent, anyNotice)
		s.link(s.gate(step.Task), sent)
		if step.Handler {
			s.link(s.notified(step.Task), sent)
		}
		if step.Handler || step.Keyword("changed_when") != nil || sent == allNotices {
			s.link(s.work(step.Task), sent)
		}
	})
}

// addHandler links the names that a handler answers to, and those of the blocks and includes above it, to it.
func (s *side) addHandler(step *plan.Step) {
	notified := s.notified(step.Task)
	s.link(allNotices, notified)
	for at := range step.Lineage() {
		if !at.Handler {
			continue
		}
		for _, keyword := range []string{"name", "listen"} {
			eachScalar(at.Task.Keyword(keyword), func(name *yaml.Node) {
				if ansible.Templated(name.Value) {
					s.link(anyNotice, notified)
				} else {
					s.link(noticeOf(name.Value), notified)
				}
			})
		}
	}
}
