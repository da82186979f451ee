package main

import (
	"fmt"
	"os"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/report"
)

func explainAll(question explain.Question, format string) error {
	all, err := explain.AskForAll(question)
	if all != nil {
		for _, problem := range all.Problems {
			fmt.Fprintln(os.Stderr, "warning:", &problem)
		}
		for _, assumed := range all.Assumed {
			fmt.Fprintf(os.Stderr, "Assumed: %s.\n", assumed)
		}
	}
	if err != nil {
		return err
	}
	if format == "json" {
		return report.JSON(os.Stdout, all)
	}
	if err := report.Variables(os.Stdout, all); err != nil {
		return err
	}
	return report.VariableCount(os.Stderr, question.Host, all)
}
