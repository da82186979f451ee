//go:build !unix && !windows

package source

import "os"

// hasOtherNames is false where the system does not count links.
func hasOtherNames(*os.File) bool { return false }
