package driver

import (
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const privateText = "(private)"

// hidePrivate keeps the text of a file that git holds encrypted out of the report, which may end up in a log of CI.
// An ignored file is rewritten only where the user names it, and so is shown.
func hidePrivate(loader *varfile.Loader, result *pass.Result) {
	byPath := map[string]varfile.Privacy{}
	isPrivate := func(path string) bool {
		privacy, known := byPath[path]
		if !known {
			privacy = loader.Privacy(path)
			byPath[path] = privacy
		}
		return privacy == varfile.Filtered || privacy == varfile.Encrypted
	}
	for i := range result.Changes {
		change := &result.Changes[i]
		change.Private = isPrivate(change.File.Path)
	}
	for i := range result.Sites {
		site := &result.Sites[i]
		if !isPrivate(site.File) {
			continue
		}
		site.Reason = site.Cause // without the detail, which quotes the text
		for _, text := range []*string{&site.Before, &site.After, &site.Suggestion} {
			if *text != "" {
				*text = privateText
			}
		}
	}
}
