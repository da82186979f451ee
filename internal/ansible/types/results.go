package types

import (
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
)

// ofResult gives what a task registers.
func (in *Inferrer) ofResult(task *ansible.Task) Type {
	one := func(key string) Type { return in.ofResultField(task.Module, key) }
	if !task.Loops() {
		return resultBy(one)
	}
	// While the loop runs, the name holds the result for one item. So it has those fields too.
	return resultBy(func(key string) Type {
		if key != "results" {
			return one(key)
		}
		each := resultBy(func(key string) Type {
			if slices.Contains(task.LoopVars(), key) {
				return in.ofOwnLoopVariable(task, key)
			}
			return one(key)
		})
		return union(listOf(each), undefined)
	})
}

func resultBy(field func(string) Type) Type {
	t := mappingBy(field)
	t.kind = Result
	t.seen = Result
	return t
}

// ofResultField gives one field of a module's result. A task that is skipped or fails lacks most of them.
func (in *Inferrer) ofResultField(module, key string) Type {
	if key == "changed" {
		return boolean
	}
	_, short, _ := cutCollection(module)
	if own := in.ofOwnModule(short); own.kind != 0 {
		if t := own.Field(key); t.seen.May(^(Unknown | Undefined)) {
			return union(t, undefined).with(Presumed)
		}
	} else if t, ok := moduleResults()[short][key]; ok {
		if !slices.Contains(exactModules, short) {
			t = t.with(Presumed)
		}
		return union(t, undefined)
	}
	return union(commonResults().get(key), undefined).with(Presumed)
}

// exactModules lists those that never give null in place of a field.
var exactModules = []string{"command", "shell", "raw", "script", "find", "slurp", "tempfile"}

// commonResults holds the fields that mean the same for every module that has them.
var commonResults = sync.OnceValue(func() fields {
	return named(map[Kind]string{
		Boolean: "failed skipped unreachable finished started",
		Number:  "rc attempts",
		Text:    "stdout stderr skip_reason backup_file ansible_job_id results_file module_stdout module_stderr",
		List:    "results files warnings deprecations",
		Mapping: "invocation ansible_facts",
	}).
		add("stdout_lines stderr_lines", listOf(text)).
		add("msg", union(text, unknown))
})

var moduleResults = sync.OnceValue(func() map[string]fields {
	modules := map[string]fields{}
	add := func(names string, result fields) {
		for name := range strings.FieldsSeq(names) {
			modules[name] = result
		}
	}
	type rows = map[Kind]string
	const ofFile = "dest path src owner group mode state secontext "
	status := named(rows{
		Boolean: `exists isdir ischr isblk isreg isfifo islnk issock wusr rusr xusr wgrp rgrp xgrp woth roth xoth isuid
			isgid readable writeable executable`,
		Number: "uid gid size inode dev nlink atime mtime ctime",
		Text:   "path mode lnk_source lnk_target checksum pw_name gr_name mimetype charset",
		List:   "attributes",
	}).mapping().with(Presumed)

	add("command shell raw script expect win_command win_shell", named(rows{
		Number:      "rc",
		Text:        "stdout stderr",
		Text | Null: "start end delta",
		Text | List: "cmd",
	}).add("stdout_lines stderr_lines", listOf(text)))
	add("stat win_stat", fields{"stat": status})
	add("find win_find", named(rows{Number: "matched examined", Mapping: "skipped_paths"}).add("files", listOf(status)))
	add("copy template file assemble", named(rows{Text: ofFile + "checksum md5sum", Number: "uid gid size"}))
	add("unarchive", named(rows{Text: ofFile + "handler", Number: "uid gid size"}).add("files", listOf(text)))
	add("get_url", named(rows{
		Text:   ofFile + "checksum_dest checksum_src md5sum url",
		Number: "uid gid size elapsed status_code",
	}))
	add("uri win_uri", named(rows{
		Text:    "content content_type cookies_string location path url",
		Number:  "elapsed status",
		Boolean: "redirected",
		Mapping: "cookies",
	}))
	add("slurp", named(rows{Text: "content encoding source"}))
	add("fetch", named(rows{Text: "dest file checksum md5sum remote_checksum"}))
	add("tempfile", named(rows{Text: "path"}))
	add("lineinfile", named(rows{Text: "backup", Number: "found"}))
	add("apt", named(rows{Boolean: "cache_updated", Number: "cache_update_time"}))
	add("apt_key", named(rows{List: "before after", Text: "fp id key_id short_id"}))
	add("apt_repository", named(rows{Text: "repo", List: "sources_added sources_removed"}))
	add("deb822_repository yum_repository", named(rows{Text: "repo dest key_filename state"}))
	add("dnf dnf5 yum", named(rows{List: "results failures"}))
	add("pip", named(rows{Text: "cmd requirements version virtualenv", List: "name"}))
	add(
		"git",
		named(rows{Text: "after git_dir_now git_dir_before", Text | Null: "before", Boolean: "remote_url_changed"}),
	)
	add("group", named(rows{Number: "gid", Text: "name state", Boolean: "system"}))
	add("user", named(rows{
		Boolean: "append create_home force move_home remove system",
		Number:  "uid group",
		Text:    "comment groups home name password shell ssh_fingerprint ssh_key_file ssh_public_key state",
	}))
	add(
		"systemd systemd_service service",
		named(rows{Text: "name state", Boolean: "enabled"}).add("status", mappingOf(text)),
	)
	add("sysvinit", named(rows{Mapping: "results"}))
	add("cron", named(rows{List: "jobs envs"}))
	add("async_status", named(rows{Text: "erased"}))
	add("pause", named(rows{Text: "user_input start stop", Boolean: "echo"}))
	add("ping", named(rows{Text: "ping"}))
	add("reboot", named(rows{Boolean: "rebooted", Number: "elapsed"}))
	add("wait_for wait_for_connection", named(rows{Number: "elapsed", List: "match_groups", Mapping: "match_groupdict"}))
	add("include_vars", fields{"ansible_included_var_files": listOf(text)})
	add(
		"validate_argument_spec",
		named(rows{List: "argument_errors", Mapping: "argument_spec_data validate_args_context"}),
	)
	add("getent package_facts service_facts", fields{"ansible_facts": mappingBy(ofFact)})
	add("setup gather_facts", fields{"ansible_facts": mappingBy(func(key string) Type {
		return ofFact(strings.TrimPrefix(key, "ansible_"))
	})})
	add("k8s_info", named(rows{List: "resources", Boolean: "api_found"}))
	add("postgresql_query mysql_query", named(rows{List: "query_result"}))
	return modules
})
