package main

import (
	"os"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/report"
)

func explainAll(question explain.Question, format string) error {
	all, err := explain.AskForAll(question)
	if all != nil {
		printCaveats(all.Problems, all.Assumed)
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
