package argo

import (
	"slices"
	"strings"
)

// Functions lists those that Argo adds to expr, beside sprig's.
var Functions = []string{"asInt", "asFloat", "jsonpath", "toJson"}

// SprigFunctions lists those of sprig 3.3 that Argo offers, which is all but env and expandenv.
var SprigFunctions = strings.Fields(`
	abbrev abbrevboth add add1 add1f addf adler32sum ago all any append atoi b32dec b32enc b64dec b64enc base bcrypt
	biggest buildCustomCert camelcase cat ceil chunk clean coalesce compact concat contains date dateInZone dateModify
	date_in_zone date_modify decryptAES deepCopy deepEqual default derivePassword dict dig dir div divf duration
	durationRound empty encryptAES ext fail first float64 floor fromJson genCA genCAWithKey genPrivateKey
	genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey get getHostByName has hasKey
	hasPrefix hasSuffix hello htmlDate htmlDateInZone htpasswd indent initial initials int int64 isAbs join kebabcase
	keys kindIs kindOf last list lower max maxf merge mergeOverwrite min minf mod mul mulf mustAppend mustChunk
	mustCompact mustDateModify mustDeepCopy mustFirst mustFromJson mustHas mustInitial mustLast mustMerge
	mustMergeOverwrite mustPrepend mustPush mustRegexFind mustRegexFindAll mustRegexMatch mustRegexReplaceAll
	mustRegexReplaceAllLiteral mustRegexSplit mustRest mustReverse mustSlice mustToDate mustToJson mustToPrettyJson
	mustToRawJson mustUniq mustWithout must_date_modify nindent nospace now omit osBase osClean osDir osExt osIsAbs
	pick pluck plural prepend push quote randAlpha randAlphaNum randAscii randBytes randInt randNumeric regexFind
	regexFindAll regexMatch regexQuoteMeta regexReplaceAll regexReplaceAllLiteral regexSplit repeat replace rest
	reverse round semver semverCompare seq set sha1sum sha256sum sha512sum shuffle slice snakecase sortAlpha split
	splitList splitn squote sub subf substr swapcase ternary title toDate toDecimal toJson toPrettyJson toRawJson
	toString toStrings trim trimAll trimPrefix trimSuffix trimall trunc tuple typeIs typeIsLike typeOf uniq unixEpoch
	unset until untilStep untitle upper urlJoin urlParse uuidv4 values without wrap wrapWith
`)

// A gap is a range of releases whose version of expr lacks some functions.
type gap struct {
	first, last release
	functions   []string
}

var gaps = []gap{
	{3_005_000, 3_005_002, []string{"ceil", "floor", "round"}},
	{3_005_000, 3_005_004, []string{"bitand", "bitnand", "bitnot", "bitor", "bitshl", "bitshr", "bitushr", "bitxor"}},
	{3_005_000, 3_005_013, []string{"concat", "reverse", "timezone"}},
	{3_005_000, 3_005_014, []string{"flatten", "uniq"}},
	{3_006_000, 3_006_005, []string{"flatten", "uniq"}},
}

// newerFunctions are those of expr 1.18. Argo 4.1, the last release that was read, has 1.17.
var newerFunctions = []string{"log2", "merge"}

const lastRead release = 4_001_999

// Lack reports whether some of the releases, and whether all, lack one of expr's own functions. since is the release
// that ends the gap, if there is one.
func (r Releases) Lack(function string) (some, all bool, since string) {
	if slices.Contains(newerFunctions, function) {
		return r.first <= lastRead, r.first <= lastRead, ""
	}
	for _, g := range gaps {
		if slices.Contains(g.functions, function) && r.touches(g.first, g.last) {
			return true, r.within(g.first, g.last), (g.last + 1).String()
		}
	}
	return false, false, ""
}

// LackCronExpressions reports whether all the releases are older than a CronWorkflow's when and stopStrategy.
func (r Releases) LackCronExpressions() bool { return r.last < 3_006_000 }
