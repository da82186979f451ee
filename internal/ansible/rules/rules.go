// Package rules holds Ansible's lint rules, and loads the projects that they check.
package rules

import "github.com/varmigrate/varmigrate/internal/check"

// Rules lists the rules. A new one is a file of this package, and a row here.
var Rules = []*check.Rule{
	variablePrecedence,
	topLevelFact,
	undefinedVariable,
	unusedVariable,
	variableCycle,
	operandTypes,
	nonBooleanConditional,
	templatedConditional,
	nestedTemplate,
	varsDictionary,
	playHosts,
	boolCoercion,
	fromYAMLOfData,
	rangeAsValue,
	unstorableValue,
	textThatWasData,
	dataThatWasText,
	nothingWhereTextWas,
	omitInLoop,
	omitAsText,
	unsafeAttribute,
	oldTypeName,
	testedUndefined,
	warnsOnUndefined,
	undefinedDelegate,
	deprecatedTaskForm,
	deprecatedSetting,
	deprecatedOption,
	removedKeyword,
	unknownFilter,
	hostvarsProxy,
}
