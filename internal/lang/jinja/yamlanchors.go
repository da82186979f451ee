package jinja

import (
	"fmt"
	"slices"
)

func hasIdentity(v any) bool {
	switch v.(type) {
	case *List, *Mapping:
		return true
	default:
		return false
	}
}

// noteCopy records that v was made by a shallow copy. In Ansible its members are still shared with the original only if
// they had been read by then, which this package does not follow.
func (r *run) noteCopy(v any) any {
	members, _ := sequence(v)
	if mapping, ok := v.(*Mapping); ok {
		members = mapping.values
	}
	if r != nil && !r.sharingUnknown {
		r.sharingUnknown = slices.ContainsFunc(members, func(member any) bool {
			_, lazy := member.(Lazy)
			_, live := member.(Live)
			return lazy || live || hasIdentity(member)
		})
	}
	return v
}

// findShared numbers anchors in the order in which their values recur.
func (w *yamlWriter) findShared(v any, depth int) {
	checkDepth(depth)
	if hasIdentity(v) {
		if anchor, seen := w.anchors[v]; seen {
			if anchor == "" {
				w.named++
				w.anchors[v] = fmt.Sprintf("id%03d", w.named)
			}
			return
		}
		w.anchors[v] = ""
	}
	_, members := w.contents(v)
	for _, member := range members {
		w.findShared(member, depth+1)
	}
}
