package plan

// A folderChain is the folder of a role, and then those of the roles and the playbook that lead to it. The steps of a
// task that have the same chain look for files in the same places.
type folderChain struct {
	dir   string
	outer *folderChain
}

// chains holds each chain once, so that pointers tell them apart.
type chains map[folderChain]*folderChain

func (all chains) add(dir string, outer *folderChain) *folderChain {
	key := folderChain{dir, outer}
	chain := all[key]
	if chain == nil {
		chain = new(key)
		all[key] = chain
	}
	return chain
}

func (s *Step) folders() *folderChain {
	if s.Use != nil {
		return s.Use.folders
	}
	return s.Play.folders
}
