package puppet

import "github.com/varmigrate/varmigrate/internal/hiera"

// A Call is the lookup of one key with a merge of its own.
type Call struct {
	Function, Key string
	// Merge is a strategy's name or a hash, as it was written or as the function implies.
	Merge *hiera.Value
	// Start and End are the offsets of the function's name.
	Start, End int
}

var impliedMerges = map[string]string{
	"hiera":         hiera.First,
	"hiera_array":   hiera.Unique,
	"hiera_include": hiera.Unique,
	"hiera_hash":    hiera.HashMerge,
}

// calls reads the call whose name is at an index. It gives none if the key or the merge is known only at run time.
func (r reader) calls(i int) (calls []Call) {
	name := r.tokens[i]
	implied, old := impliedMerges[name.value]
	if !old && name.value != "lookup" {
		return nil
	}
	var args []span
	if r.at(i - 1).is(".") {
		if r.at(i - 3).is(".") {
			return nil // the receiver is the result of another call
		}
		args = []span{{i - 2, i - 1}}
	}
	if r.at(i + 1).is("(") {
		args = append(args, r.split(i+1)...)
	}
	if len(args) == 0 {
		return nil
	}
	keys := args[0]
	merge := hiera.NewString(implied)
	if !old {
		keys, merge = r.lookupArguments(args)
	}
	names := []span{keys}
	if r.isBracketed(keys, "[") {
		names = r.split(keys.from)
	}
	for _, one := range names {
		if key, ok := r.text(one); ok && merge != nil {
			calls = append(calls, Call{name.value, key, merge, name.start, name.end})
		}
	}
	return calls
}

func (r reader) lookupArguments(args []span) (keys span, merge *hiera.Value) {
	keys = args[0]
	if len(args) > 2 {
		return keys, r.merge(args[2])
	}
	entries, _ := r.entries(args[len(args)-1])
	for _, entry := range entries {
		switch entry.key {
		case "name":
			keys = entry.value
		case "merge":
			merge = r.merge(entry.value)
		}
	}
	return keys, merge
}

type entry struct {
	key   string
	value span
}

// entries reads a hash whose keys are all plain to see.
func (r reader) entries(s span) (entries []entry, ok bool) {
	if !r.isBracketed(s, "{") {
		return nil, false
	}
	for _, item := range r.split(s.from) {
		key, ok := r.text(span{item.from, item.from + 1})
		if !ok || !r.at(item.from+1).is("=>") {
			return nil, false
		}
		entries = append(entries, entry{key, span{item.from + 2, item.to}})
	}
	return entries, true
}

func (r reader) merge(s span) *hiera.Value {
	if name, ok := r.text(s); ok {
		return hiera.NewString(name)
	}
	entries, ok := r.entries(s)
	if !ok {
		return nil
	}
	hash := &hiera.Value{Kind: hiera.Hash}
	for _, entry := range entries {
		written, ok := r.text(entry.value)
		if !ok {
			return nil
		}
		value := hiera.NewString(written)
		if r.at(entry.value.from).kind == word && (written == "true" || written == "false") {
			value.Kind = hiera.Boolean
		}
		hash.Keys = append(hash.Keys, hiera.NewString(entry.key))
		hash.Items = append(hash.Items, value)
	}
	return hash
}
