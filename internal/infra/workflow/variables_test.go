package workflow

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
)

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"$SET-${SET}", "${UNSET:-${SET:-x}}}", "$ ${} ${SET $(id) $$", "${A:-{{}"} {
		f.Add(seed, "$SET")
	}
	f.Fuzz(func(t *testing.T, source, value string) {
		const mark = "\x00"
		if value == "" || strings.Contains(source, mark) || len(source)*len(value) > maxExpanded {
			return
		}
		shape, got := expandIn(shell.Env{"SET": mark})(source), expandIn(shell.Env{"SET": value})(source)
		if got != strings.ReplaceAll(shape, mark, value) {
			t.Errorf("a value was read as more than text: %q; its shape is %q", got, shape)
		}
		if !strings.Contains(source, "$") && got != source {
			t.Errorf("with no reference, it became %q", got)
		}
	})
}

func FuzzOutput(f *testing.F) {
	for _, seed := range []string{"HYVE_A=b=c", " HYVE_A= b \r", "HYVE_CLUSTER_NAME=x", "HYVE_A B=1", "PATH=/tmp", "HYVE_A=\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		name, value, ok := parseOutput(line)
		if !ok {
			return
		}
		const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
		if !strings.HasPrefix(name, "HYVE_") || strings.Trim(name, letters) != "" || name == "HYVE_CLUSTER_NAME" || strings.Contains(value, "\x00") {
			t.Errorf("a step may not set %q to %q", name, value)
		}
		if sameName, sameValue, ok := parseOutput(name + "=" + value + "\r"); !ok || sameName != name || sameValue != value {
			t.Errorf("printed again, %q=%q reads as %q=%q", name, value, sameName, sameValue)
		}
	})
}

func TestVariablesThatDoubleAreRefused(t *testing.T) {
	layer := map[string]spec.Text{"V0": "x"}
	for n := range 60 {
		layer[fmt.Sprint("V", n+1)] = spec.Text(fmt.Sprintf("$V%d$V%[1]d", n))
	}
	if _, err := overlay(shell.Env{}, layer, nil); !errors.Is(err, errTooLong) {
		t.Errorf("got %v", err)
	}
	if held, err := holds(strings.Repeat("${V}", 1000)+" != x", shell.Env{"V": strings.Repeat("x", 1<<20)}); held || !errors.Is(err, errTooLong) {
		t.Errorf("the condition gave %t, %v", held, err)
	}
}
