# shellcheck shell=bash
# What the GitHub action and the GitLab template share. docs/ci.md describes the VARMIGRATE_ variables.
# It keeps to bash 3.2, which is that of macOS.
#
# The script that sources this sets work, an empty folder outside the checkout, and run_url, the page with the report.
# It defines default_base, and for comments: own_user_id, list_comments, create_comment and update_comment ID.

: "${work:?}" "${run_url:?}"
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
status=2 # until the program has given its own
base=''
comment_limit=65536 # GitHub's, in characters; GitLab's is higher
touch "$work/messages" "$work/report"
trap 'exit 2' INT TERM # a cancelled job must not report its half-written result

stop() {
	printf 'varmigrate: %s\n' "$1" | tee -a "$work/messages" >&2
	status=2
	exit 2
}

# one_of NAME VALUE CHOICE... stops unless VALUE is a CHOICE.
one_of() {
	local choice
	for choice in "${@:3}"; do
		[[ $2 != "$choice" ]] || return 0
	done
	stop "$1 is '$2'; choose one of: ${*:3}"
}

# prepare checks the inputs, finds or builds the program, and enters the folder to run in.
prepare() {
	one_of command "${VARMIGRATE_COMMAND:-}" lint golden
	fail=false
	[[ $VARMIGRATE_COMMAND == golden ]] || fail=true
	fail=${VARMIGRATE_FAIL:-$fail}
	one_of fail "$fail" true false
	one_of comment "${VARMIGRATE_COMMENT:=true}" true false

	if [[ -n ${VARMIGRATE_PROGRAM:-} ]]; then
		program=$(type -P -- "$VARMIGRATE_PROGRAM") || stop "there is no program '$VARMIGRATE_PROGRAM' that can be run"
		[[ $program == /* ]] || program=$PWD/$program
	else
		program=$work/varmigrate
		# The job's Go settings are meant for its own code.
		GOWORK=off GOOS='' GOARCH='' go -C "$source_dir" build -mod=readonly -buildvcs=false -o "$program" ./cmd/varmigrate ||
			stop 'the program could not be built'
	fi

	local directory=${VARMIGRATE_DIRECTORY:-.}
	[[ $directory == /* ]] || directory=./$directory
	cd "$directory" || stop "there is no folder '$directory'"
}

# run_program OUTPUT FLAG... runs the command with the user's flags and paths, and sets status.
run_program() {
	local arguments=(lint) line
	local flag_and_value='^(--?[a-z][a-z-]*)[[:blank:]]+(.*)$'
	[[ $VARMIGRATE_COMMAND == lint ]] || arguments=(golden check)
	while read -r line; do
		if [[ $line =~ $flag_and_value ]]; then
			arguments+=("${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}")
		elif [[ -n $line ]]; then
			arguments+=("$line")
		fi
	done < <(tr -d '\r' <<<"${VARMIGRATE_FLAGS:-}")
	arguments+=("${@:2}" --)
	while read -r line; do
		[[ -z $line ]] || arguments+=("$line")
	done < <(tr -d '\r' <<<"${VARMIGRATE_PATHS:-}")

	status=0
	"$program" "${arguments[@]}" </dev/null >"$1" 2>"$work/messages" || status=$?
	((status <= 1)) || status=2 # also if it was killed
}

# run_lint FORMAT OUTPUT writes the findings in the service's format, and as text for people to read.
run_lint() {
	run_program "$work/report" --format text
	local first_status=$status
	run_program "$2" --format "$1"
	((status >= first_status)) || status=$first_status
	cat "$work/report" "$work/messages"
}

has_commit() {
	git rev-parse --quiet --verify --end-of-options "$1^{commit}" >/dev/null
}

is_shallow() {
	[[ $(git rev-parse --is-shallow-repository) == true ]]
}

# fetch_revision REVISION leaves it in FETCH_HEAD. A whole clone stays whole.
fetch_revision() {
	local flags=(--quiet --no-tags --no-recurse-submodules)
	if is_shallow; then
		flags+=(--depth=1)
	fi
	git fetch "${flags[@]}" -- origin "$1"
}

# use_base REVISION sets base to its commit, and fetches that if the checkout lacks it.
use_base() {
	local revision=$1
	if ! has_commit "$revision"; then
		if [[ $revision == *[:*]* ]] || ! fetch_revision "${revision#origin/}"; then
			stop "the base '$revision' is not in the checkout, and could not be fetched from origin"
		fi
		revision=FETCH_HEAD
	fi
	base=$(git rev-parse --verify --end-of-options "$revision^{commit}")
}

# use_merge_base REVISION sets base to where HEAD left it. Only the whole history shows that for certain.
use_merge_base() {
	use_base "$1"
	if is_shallow; then
		git fetch --quiet --no-tags --no-recurse-submodules --unshallow origin "$base" "$(git rev-parse HEAD)" ||
			stop 'the history could not be fetched from origin'
	fi
	base=$(git merge-base "$base" HEAD) || stop "the checkout has no commit in common with '$1'"
}

# fetch_submodules COMMIT fetches what it has for each submodule that is checked out.
fetch_submodules() (
	cd "$(git rev-parse --show-toplevel)" || exit
	git ls-tree -r -z "$1" | while IFS= read -r -d '' entry; do
		[[ $entry == 160000* && -e ${entry#*$'\t'}/.git ]] || continue
		read -r _ _ commit _ <<<"$entry"
		(
			cd "./${entry#*$'\t'}" || exit
			has_commit "$commit" || fetch_revision "$commit" || exit 0 # the program then says what is missing
			fetch_submodules "$commit"
		) </dev/null
	done
)

run_golden() {
	if [[ ${VARMIGRATE_BASE:-} == snapshots ]]; then
		run_program "$work/report" --format markdown
	else
		has_commit HEAD || stop 'there is no git checkout here; check the repository out first'
		if [[ -n ${VARMIGRATE_BASE:-} ]]; then
			use_base "$VARMIGRATE_BASE"
		else
			default_base
		fi
		fetch_submodules "$base"
		run_program "$work/report" --format markdown --base "$base"
	fi
	cat "$work/report" "$work/messages"
}

# as_code FILE BYTES prints its first lines as an indented block, which no text can end.
as_code() {
	tr '\r' ' ' <"$1" | LC_ALL=C awk -v room="$2" '
		BEGIN { print "" }
		{ room -= length($0) + 5 }
		room >= 0 { print "    " $0 }
		END { if (room < 0) print "\nThe rest is in the log." }'
}

# summary prints the outcome as Markdown, within the 1 MiB of a job summary on GitHub.
summary() {
	if ((status == 2)); then
		printf '**varmigrate could not finish, so this report is not complete.**\n\n'
	fi
	if [[ ${VARMIGRATE_COMMAND:-} == golden ]]; then
		cat "$work/report"
		[[ ! -s $work/messages ]] || printf '\n#### Messages\n'
	else
		printf '### varmigrate lint\n'
		((status != 0)) || printf '\nNo warning or error.\n'
		as_code "$work/report" 800000
	fi
	as_code "$work/messages" 100000
}

# comment_body MARKER LABEL
comment_body() {
	local label footer
	label=$(printf %s "${2:0:60}" | LC_ALL=C tr -c 'A-Za-z0-9 ._/-' _)
	footer="\`$label\` at $(git rev-parse --short HEAD), [in this run]($run_url)."
	printf '%s\n' "$1"
	if ((status == 2)); then
		printf '**varmigrate could not finish, so what this change does is not known.**\n\n%s\n' "$footer"
		return 0
	fi
	local room=$((comment_limit - ${#1} - 1 - $(wc -c <"$work/report")))
	if ((room < 0)); then
		printf 'The report is too long for a comment.\n\n%s\n' "$footer"
		return 0
	fi
	cat "$work/report"
	if ((room >= ${#footer} + 2)); then
		printf '\n%s\n' "$footer"
	fi
}

# keep_comment KEY LABEL writes the one comment that belongs to KEY, and prints the service's answer.
# It starts a comment only for a change. Callers test its status, which turns set -e off, so each step is checked.
# It runs in a trap, where a bare return would give the status from before the trap.
keep_comment() {
	local marker user id
	marker="<!-- varmigrate $(printf %s "$1" | git hash-object --stdin | cut -c 1-12) -->"
	user=$(own_user_id) || return 1
	list_comments >"$work/comments.json" || return 1
	# Anyone can copy the marker, so the author counts too.
	id=$(jq -rs --arg marker "$marker" --argjson user "$user" '
		first(.[][] | select((.user // .author).id == $user and (.body // "" | startswith($marker)))).id
	' "$work/comments.json") || return 1
	comment_body "$marker" "$2" | jq -Rs '{body: .}' >"$work/comment.json" || return 1
	if [[ -n $id ]]; then
		update_comment "$id" <"$work/comment.json"
	elif ((status == 1)); then
		create_comment <"$work/comment.json"
	fi
}

exit_with_status() {
	if [[ $status == 1 && $fail == false ]]; then
		exit 0
	fi
	exit "$status"
}
