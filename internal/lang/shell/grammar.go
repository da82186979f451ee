package shell

// This file says, for each construct of the grammar, how the words in it are read.

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	inArithmetic = "it stands in arithmetic, where the shell evaluates a variable's text too"
	isCommand    = "it names the command to run"
)

func (s *Script) visit(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Stmt:
		s.visitStatement(n)
	case *syntax.CallExpr:
		s.visitCall(n)
	case *syntax.DeclClause:
		s.visitDeclaration(n)
	case *syntax.Redirect:
		s.visitRedirection(n)
	case *syntax.Assign:
		if !n.Naked {
			s.markWord(n.Value, oneWord)
		}
		s.refuseArithmetic(n.Index)
	case *syntax.ArrayElem:
		if n.Index == nil {
			s.markWord(n.Value, splitWord)
		}
		s.refuseArithmetic(n.Index)
	case *syntax.WordIter:
		for _, item := range n.Items {
			s.markWord(item, splitWord)
		}
	case *syntax.CaseClause:
		s.markWord(n.Word, oneWord)
	case *syntax.CaseItem:
		for _, pattern := range n.Patterns {
			s.markWord(pattern, notAWord)
		}
	case *syntax.TestClause:
		s.visitTest(n.X)
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		s.refuseArithmetic(n)
	case *syntax.ParamExp:
		s.refuse(spanOf(n), "it is a part of another variable's expansion")
		if n.Param != nil && (n.Param.Value == "0" || n.Param.Value == "BASH_SOURCE") {
			s.refuseAll("the script reads its own file, and may run it in another environment")
		}
	case *syntax.CmdSubst:
		if n.Backquotes {
			s.refuse(spanOf(n), "it stands in backquotes, where quotes nest differently in each shell")
		}
	}
}

func (s *Script) refuseArithmetic(n syntax.Node) {
	if n != nil {
		s.refuse(spanOf(n), inArithmetic)
	}
}

// textOf gives a word without its quotes, and with $ for each expansion.
func textOf(parts []syntax.WordPart) (text string, constant bool) {
	var all strings.Builder
	constant = true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			all.WriteString(part.Value)
		case *syntax.SglQuoted:
			all.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, innerConstant := textOf(part.Parts)
			all.WriteString(inner)
			constant = constant && innerConstant
		default:
			all.WriteString("$")
			constant = false
		}
	}
	return all.String(), constant
}

func wordsOf(call *syntax.CallExpr) (words []string, constant bool) {
	constant = true
	for _, word := range call.Args {
		text, wordConstant := textOf(word.Parts)
		words = append(words, text)
		constant = constant && wordConstant
	}
	return words, constant
}

// visitStatement refuses what a statement writes into a script, or gives to a program that runs its input.
func (s *Script) visitStatement(statement *syntax.Stmt) {
	obstacle := ""
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		words, _ := wordsOf(call)
		if program := path.Base(words[programAt(words)]); program == "ssh" || program == "su" {
			obstacle = "it is code for " + program
		} else if last := words[len(words)-1]; len(statement.Redirs) > 0 && isInterpreter(last) {
			obstacle = "it is code for " + path.Base(last)
		}
	}
	for _, redirection := range statement.Redirs {
		target, _ := textOf(redirection.Word.Parts)
		writes := redirection.Op == syntax.RdrOut || redirection.Op == syntax.AppOut
		if writes && slices.Contains([]string{".sh", ".bash", ".py", ".js", ".rb", ".pl"}, path.Ext(target)) {
			obstacle = "it is written into another script"
		}
	}
	if obstacle == "" {
		return
	}
	s.refuse(spanOf(statement), obstacle)
	for _, redirection := range statement.Redirs {
		if redirection.Hdoc != nil {
			s.refuse(spanOf(redirection.Hdoc), obstacle)
		}
	}
}

func (s *Script) visitCall(call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		return
	}
	words, constant := wordsOf(call)
	at := programAt(words)
	program := path.Base(words[at])
	s.refuse(spanOf(call.Args[at]), isCommand)
	for i, word := range call.Args {
		s.markWord(word, splitWord)
		// Only the few words before one can make it code, and a long command must not take quadratic time.
		const reach = 8
		if interpreter := InterpreterOf(words[max(0, i-reach):i]); interpreter != "" {
			s.refuse(spanOf(word), "it is code for "+interpreter)
			if _, constant := textOf(word.Parts); !constant {
				s.refuseAll("the script builds code for " + interpreter + ", which the value may reach")
			}
		}
	}
	arguments := words[at+1:]
	if operand := slices.IndexFunc(arguments, isOperand); operand >= 0 &&
		(isInterpreter(program) || slices.Contains(runners, program)) {
		s.refuse(spanOf(call.Args[at+1+operand]), isCommand)
	}
	if slices.Contains(codeTakers, program) {
		s.refuse(spanOf(call), "it is code for "+program)
	}
	switch {
	case program == "eval" && !constant, readsCodeFromInput(words[at:]):
		s.refuseAll("the script builds code for " + program + ", which the value may reach")
	case program == "unset" && !constant:
		s.refuseAll("the script unsets variables by computed names")
	case len(arguments) == 0 && slices.Contains([]string{"env", "printenv", "set"}, program), program == "compgen":
		s.refuseAll(listsEnvironment)
	case slices.Contains(runners, program), program == "eval":
		s.sources = true
	}
}

const listsEnvironment = "the script lists its environment, which would have one more variable"

// visitDeclaration is for export, local, declare and their kin.
func (s *Script) visitDeclaration(declaration *syntax.DeclClause) {
	if len(declaration.Args) == 0 {
		s.refuseAll(listsEnvironment)
	}
	for _, argument := range declaration.Args {
		if !argument.Naked || argument.Value == nil {
			continue
		}
		switch flag := argument.Value.Lit(); {
		case !strings.HasPrefix(flag, "-"):
			s.refuse(spanOf(argument), "it names the variable to set")
		case strings.Contains(flag, "f"):
			s.refuseAll("the script hands its functions to another shell")
		case strings.Contains(flag, "p"):
			s.refuseAll(listsEnvironment)
		case strings.ContainsAny(flag, "in"):
			s.refuseArithmetic(declaration)
		}
	}
}

func (s *Script) visitRedirection(redirection *syntax.Redirect) {
	switch redirection.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if len(s.within(spanOf(redirection.Word))) > 0 {
			s.refuseAll("a value ends a here-document")
		}
		if redirection.Hdoc == nil {
			return
		}
		s.markLiterals(redirection.Hdoc.Parts, hereDocument)
		if strings.ContainsAny(spanOf(redirection.Word).In(s.text), `'"\`) {
			s.refuse(spanOf(redirection.Hdoc), "it stands in a quoted here-document, where no variable is expanded")
		}
	case syntax.DplIn, syntax.DplOut:
		s.refuse(spanOf(redirection.Word), "it names a file descriptor")
	default:
		s.markWord(redirection.Word, oneWord)
	}
}

// visitTest is for what stands in [[ ]].
func (s *Script) visitTest(test syntax.TestExpr) {
	switch test := test.(type) {
	case *syntax.Word:
		s.markWord(test, oneWord)
	case *syntax.ParenTest:
		s.visitTest(test.X)
	case *syntax.UnaryTest:
		if test.Op != syntax.TsVarSet && test.Op != syntax.TsRefVar {
			s.visitTest(test.X)
		}
	case *syntax.BinaryTest:
		switch test.Op {
		case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
			s.refuseArithmetic(test)
		case syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch, syntax.TsReMatch:
			s.visitTest(test.X)
			if pattern, ok := test.Y.(*syntax.Word); ok {
				s.markWord(pattern, notAWord)
			}
		default:
			s.visitTest(test.X)
			s.visitTest(test.Y)
		}
	}
}
