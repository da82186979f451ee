#!/usr/bin/env bash
# The script of the jobs in gitlab.yml.
set -euo pipefail

work=$(mktemp -d)
run_url=$CI_JOB_URL
# shellcheck source=integrations/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
notes=projects/${CI_MERGE_REQUEST_PROJECT_ID:-}/merge_requests/${CI_MERGE_REQUEST_IID:-}/notes
page_size=100

default_base() {
	# The first is set only where the pipeline runs on a merge, whose first parent it is.
	local commit=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
	[[ -n $commit ]] || stop 'this pipeline has no base to compare with; set VARMIGRATE_BASE'
	use_base "$commit"
}

# api PATH CURL-FLAG... The token comes from a file, which keeps it out of the list of processes.
api() {
	curl --silent --show-error --fail --max-time 60 --header @<(printf 'PRIVATE-TOKEN: %s\n' "$VARMIGRATE_TOKEN") \
		"${@:2}" "$CI_API_V4_URL/$1"
}

# send METHOD PATH. GitLab takes a line such as /close for a quick action, and some releases do so inside a long fence.
send() {
	jq '.body |= (gsub("\r"; "") | gsub("\n(?=/\\w+\\s)"; "\n "))' |
		api "$2" --request "$1" --header 'Content-Type: application/json' --data-binary @-
}

own_user_id() { api user | jq -e .id; }
create_comment() { send POST "$notes"; }
update_comment() { send PUT "$notes/$1"; }

list_comments() {
	local page=1 count=$page_size
	while ((count == page_size)); do
		api "$notes?sort=asc&per_page=$page_size&page=$page" >"$work/page.json" || return 1
		count=$(jq length "$work/page.json") || return 1
		cat "$work/page.json"
		page=$((page + 1))
	done
}

comment() {
	if [[ -z ${VARMIGRATE_TOKEN:-} ]]; then
		echo "There is no VARMIGRATE_TOKEN, as in a fork's pipeline, so no note is written."
	elif ! keep_comment "$CI_JOB_NAME" "$CI_JOB_NAME" >/dev/null; then
		echo 'The note could not be written. It needs curl, jq and a VARMIGRATE_TOKEN with the scope api.'
	fi
}

# finish runs however the script ends. The artifacts enter the checkout only now, so that they are not compared.
finish() {
	[[ $? == 0 ]] || status=2
	set +e
	rm -f "$CI_PROJECT_DIR/varmigrate-report.md"
	summary >"$CI_PROJECT_DIR/varmigrate-report.md"
	[[ ! -s $work/quality.json ]] || mv "$work/quality.json" "$CI_PROJECT_DIR/gl-code-quality-report.json"
	if [[ ${VARMIGRATE_COMMAND:-} == golden && ${VARMIGRATE_COMMENT:-true} == true && -n ${CI_MERGE_REQUEST_IID:-} ]]; then
		comment
	fi
	echo "The report is in the job's artifacts: $run_url/artifacts/file/varmigrate-report.md"
	rm -rf "$work"
	exit_with_status
}
trap finish EXIT

prepare
if [[ $VARMIGRATE_COMMAND == golden ]]; then
	run_golden
else
	run_lint gitlab "$work/quality.json"
fi
