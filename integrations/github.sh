#!/usr/bin/env bash
# The step of action.yml.
set -euo pipefail
exec 2>&1 # the runner reads two streams in no fixed order

work=$(mktemp -d "$RUNNER_TEMP/varmigrate.XXXXXX")
run_url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
comments=repos/$GITHUB_REPOSITORY/issues
# shellcheck source=integrations/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
report=$work/report

# The log holds the project's text. The runner takes no command from it until it sees this word again.
resume_word=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume_word"

# A checkout may have been told to keep no credentials. Git asks for these only if the server turns it away.
git() {
	# shellcheck disable=SC2016 # git's own shell expands the token, which keeps it out of the list of processes
	local helper='!f() { echo username=x-access-token; echo "password=$VARMIGRATE_TOKEN"; }; f'
	command git -c "credential.$GITHUB_SERVER_URL.helper=$helper" "$@"
}

default_base() {
	if [[ -n $PULL_HEAD ]]; then
		pull_request_base
	elif [[ -n $QUEUE_BASE ]]; then
		use_base "$QUEUE_BASE"
	elif [[ $PUSH_BEFORE == *[!0]* ]]; then
		use_base "$PUSH_BEFORE"
	elif [[ -n $PUSH_BEFORE ]]; then # a new branch
		use_merge_base "origin/$DEFAULT_BRANCH"
	else
		stop 'this event has no base to compare with; give the input base'
	fi
}

# The event's base may be older or newer than the commit that GitHub merged into, so the merge itself is asked.
pull_request_base() {
	local parents
	# A shallow clone hides the parents from all but the commit's own text.
	parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')
	if [[ $parents == *" $PULL_HEAD " ]]; then
		use_base "${parents%% *}"
	elif [[ $(git rev-parse HEAD) == "$PULL_HEAD" ]]; then
		use_merge_base "$PULL_BASE"
	else
		stop "the checkout is neither the pull request's head nor its merge; check one out, or give the input base"
	fi
}

api() {
	GH_HOST=${GITHUB_SERVER_URL#*://} GH_TOKEN=$VARMIGRATE_TOKEN GH_ENTERPRISE_TOKEN=$VARMIGRATE_TOKEN gh api "$@"
}

# The REST API does not tell a workflow's or an app's token who it is.
own_user_id() { api graphql -f 'query={viewer{databaseId}}' | jq -e .data.viewer.databaseId; }
list_comments() { api "$comments/$PULL_NUMBER/comments?per_page=100" --paginate; }
create_comment() { api "$comments/$PULL_NUMBER/comments" --method POST --input -; }
update_comment() { api "$comments/comments/$1" --method PATCH --input -; }

comment() {
	local workflow=${GITHUB_WORKFLOW_REF%@refs/*} key answer
	printf -v key '%q ' "$workflow" "$GITHUB_JOB" \
		"$VARMIGRATE_DIRECTORY" "$VARMIGRATE_PATHS" "$VARMIGRATE_FLAGS" "$VARMIGRATE_BASE"
	if answer=$(keep_comment "${VARMIGRATE_NAME:-$key}" "${VARMIGRATE_NAME:-$GITHUB_JOB $VARMIGRATE_DIRECTORY}"); then
		echo "comment-url=$(jq -r .html_url <<<"$answer")" >>"$GITHUB_OUTPUT"
	elif [[ $PULL_REPOSITORY != "$GITHUB_REPOSITORY" ]]; then
		remark="::notice::A fork's pull request gets no comment. The report is in the job summary: $run_url"
	else
		remark='::warning::The comment could not be written. It needs gh, jq and the permission pull-requests: write.'
		remark+=" The report is in the job summary: $run_url"
	fi
}

# finish runs however the script ends, so that there is always a summary and a status.
finish() {
	[[ $? == 0 ]] || status=2
	set +e
	local remark=''
	summary >>"$GITHUB_STEP_SUMMARY"
	printf 'status=%s\nreport=%s\nbase=%s\n' "$status" "$report" "$base" >>"$GITHUB_OUTPUT"
	if [[ $VARMIGRATE_COMMAND == golden && $VARMIGRATE_COMMENT == true && -n $PULL_NUMBER ]]; then
		comment
	fi

	printf '\n::%s::\n' "$resume_word"
	# The program escapes each annotation. Anything else that a flag made it print is left out.
	[[ ! -f $work/annotations ]] || grep -aE '^::(error|warning|notice) file=' "$work/annotations"
	[[ -z $remark ]] || echo "$remark"
	((status != 2)) || echo '::error::varmigrate could not finish. The job summary and the log say why.'
	exit_with_status
}
trap finish EXIT

one_of format "$VARMIGRATE_FORMAT" annotations sarif
prepare
if [[ $VARMIGRATE_COMMAND == golden ]]; then
	run_golden
elif [[ $VARMIGRATE_FORMAT == sarif ]]; then
	report=$work/varmigrate.sarif
	run_lint sarif "$report"
else
	run_lint github "$work/annotations"
fi
