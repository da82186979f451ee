package hiera

import (
	"cmp"
	"fmt"
	"strings"
)

// setScope makes the variables of the top scope: the facts, and what Puppet adds to them.
func (n *Node) setScope(facts *Value, environment string) {
	for key, value := range facts.Pairs() {
		n.scope[key.Text] = value
	}
	n.scope["facts"] = facts
	given := cmp.Or(facts.Get("environment"), facts.Get("server_facts").Get("environment"))
	if environment == "" && given != nil {
		environment = given.Text
	}
	assumption := ""
	if environment == "" {
		environment = "production"
		assumption = "the environment is taken to be production"
	}
	n.assumed["environment"] = assumption
	n.scope["environment"] = NewString(environment)
	if n.scope["server_facts"] == nil {
		n.assumed["server_facts"] = assumption
		n.scope["server_facts"] = hashOf(NewString("environment"), NewString(environment))
	}
	n.setCertname(facts)
}

func (n *Node) setCertname(facts *Value) {
	certname := cmp.Or(facts.Get("trusted").Get("certname"), facts.Get("clientcert"))
	assumption := ""
	if fqdn := cmp.Or(facts.Get("networking").Get("fqdn"), facts.Get("fqdn")); certname == nil && fqdn != nil {
		certname = NewString(strings.ToLower(fqdn.Text))
		assumption = fmt.Sprintf(
			"the certname is taken to be the node's full name, %s, as the facts have no clientcert",
			certname.Text,
		)
	}
	if certname == nil {
		return
	}
	hostname, domain, _ := strings.Cut(certname.Text, ".")
	trusted := tableOf(
		hashOf(
			NewString("certname"),
			certname,
			NewString("hostname"),
			NewString(hostname),
			NewString("domain"),
			NewString(domain),
		),
	)
	trusted.setAll(facts.Get("trusted"))
	n.scope["trusted"] = trusted.Value
	n.scope["clientcert"] = cmp.Or(n.scope["clientcert"], certname)
	n.assumed["trusted"] = assumption
	n.assumed["clientcert"] = assumption
}

func hashOf(pairs ...*Value) *Value {
	hash := &Value{Kind: Hash}
	for i := 0; i < len(pairs); i += 2 {
		hash.Keys = append(hash.Keys, pairs[i])
		hash.Items = append(hash.Items, pairs[i+1])
	}
	return hash
}

// variable gives the value of a dotted name in the scope, or nil.
func (s *search) variable(name, at string) (*Value, error) {
	root, steps, err := splitKey(name)
	if err != nil {
		return nil, err
	}
	value := s.locals[root]
	switch {
	case s.imagined && value != nil:
		return value, nil
	case s.imagined:
		return s.scope[FactName(name)], nil
	case value == nil:
		root = strings.TrimPrefix(root, "::")
		value = s.scope[root]
		s.note(s.assumed[root])
	}
	if value, err = dig(value, steps, name); value == nil && err == nil {
		s.note(fmt.Sprintf("%s: the facts have no %s, so it is taken to be empty", at, name))
	}
	return value, err
}
