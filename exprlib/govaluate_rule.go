package exprlib

import "github.com/varmigrate/varmigrate/internal/lang/govaluate/rule"

// A Rule is a compiled translation from govaluate. It has the methods of govaluate's EvaluableExpression that run
// a rule, and gives the same results. It is safe for concurrent use, if your functions and parameters are.
type Rule struct {
	text     string
	compiled *rule.Rule
}

// A Function is one that rules call. It has the signature of govaluate.ExpressionFunction, and gets the same arguments.
type Function = func(arguments ...any) (any, error)

// Parameters gives a rule the values of its names. Every govaluate.Parameters is one.
type Parameters interface {
	// Get returns an error for a name that has no value.
	Get(name string) (any, error)
}

// A RuleOption is an option of [CompileGovaluate].
type RuleOption struct{ apply func(*rule.Options) }

// Functions supplies the functions that a rule may call. A map of govaluate.ExpressionFunction passes as it is.
func Functions[F ~Function](functions map[string]F) RuleOption {
	return RuleOption{func(options *rule.Options) {
		for name, function := range functions {
			options.Functions[name] = function
		}
	}}
}

// Casbin says that a rule was written for github.com/casbin/govaluate, where in also finds the ints of a list.
func Casbin() RuleOption {
	return RuleOption{func(options *rule.Options) { options.Casbin = true }}
}

// CompileGovaluate compiles a rule that was translated from govaluate, in the default form or the plain one.
// It needs no types: the operators have govaluate's meaning for whatever values they meet.
//
// The text may also hold what only expr can say, such as len(items) > 0. expr runs those parts.
func CompileGovaluate(text string, options ...RuleOption) (*Rule, error) {
	chosen := rule.Options{Functions: map[string]Function{}}
	for _, option := range options {
		if option.apply != nil {
			option.apply(&chosen)
		}
	}
	compiled, err := rule.Compile(text, chosen)
	if err != nil {
		return nil, err
	}
	return &Rule{text: text, compiled: compiled}, nil
}

// Evaluate runs the rule on a map, which may be nil. A name that the map lacks is an error once the rule comes to it.
// The error of a function or method is returned as it is, and a panic becomes an error.
func (r *Rule) Evaluate(parameters map[string]any) (any, error) {
	return r.compiled.Evaluate(parameters)
}

// Eval is like [Rule.Evaluate], but asks for each name when the rule comes to it. Get's error is returned as it is.
func (r *Rule) Eval(parameters Parameters) (any, error) { return r.compiled.Eval(parameters) }

// Vars lists the rule's variables as govaluate does: in order, each as often as it is written, and without those
// that stand before a dot, such as the user of user.Name.
func (r *Rule) Vars() []string { return r.compiled.Vars() }

// String returns the text that was compiled.
func (r *Rule) String() string { return r.text }
