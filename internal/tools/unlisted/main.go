// Command unlisted reads ansible-core's lists of keywords, options and settings as JSON, and prints each entry that is
// in none of our tables. The tests in conformance/ run it, since they cannot import the tables.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
)

type lists struct {
	// Keywords is by the place where they may stand, and Options by module.
	Keywords, Options map[string][]string
	// Settings gives the environment variables of each setting.
	Settings map[string][]string
}

var places = map[string]keywords.Table{
	"task":         keywords.Task,
	"handler":      keywords.Task,
	"block":        keywords.Block,
	"play":         keywords.Play,
	"role":         keywords.RoleEntry,
	"loop_control": keywords.LoopControl,
	"meta":         keywords.MetaActions,
}

func main() {
	var given lists
	if err := json.NewDecoder(os.Stdin).Decode(&given); err != nil {
		log.Fatal(err)
	}
	printUnlisted(given.Keywords, places)
	printUnlisted(given.Options, keywords.Options)
	for name, variables := range given.Settings {
		if !ansiblecfg.Lists(name, variables) {
			fmt.Println("setting:", name)
		}
	}
}

func printUnlisted(given map[string][]string, tables map[string]keywords.Table) {
	for place, words := range given {
		for _, word := range words {
			if !tables[place].Has(word) {
				fmt.Printf("%s: %s\n", place, word)
			}
		}
	}
}
