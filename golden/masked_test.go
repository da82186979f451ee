package golden_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestANewMaskHidesTheEarlierKeysToo(t *testing.T) {
	const play = "-- site.yml --\n- hosts: all\n  tasks: [{command: 'open {{ lock }}', no_log: %v}]\n"
	start(t, "-- group_vars/all.yml --\nlock: {zebra: zebra}\n"+fmt.Sprintf(play, false))
	write(t, fmt.Sprintf(play, true))
	if shown := fmt.Sprintf("%+v", check(t)); strings.Contains(shown, "zebra") || !strings.Contains(shown, "(masked)") {
		t.Error(shown)
	}
}

func TestAValueFromAShapedSecretIsMasked(t *testing.T) {
	stored := joined(
		start(t, "-- group_vars/all.yml --\nurl: postgres://app:zebra@db/app\nloud: '{{ url | upper | list }}'\n"),
	)
	if strings.Contains(stored, "zebra") || strings.Contains(stored, `"Z"`) || !strings.Contains(stored, "loud") {
		t.Error(stored)
	}
}
