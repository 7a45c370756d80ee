package index

import (
	"reflect"
	"testing"

	"argosy.example/argosy/internal/fleet"
)

func TestALimitedCallerLearnsNoCountOfTheWholeInstance(t *testing.T) {
	var instance fleet.Instance
	status := reflect.ValueOf(&instance.InstanceStatus).Elem()
	counts := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(status.Type()) {
		if count := status.FieldByIndex(field.Index); count.CanInt() {
			counts[field.Name] = count
			count.SetInt(10_000)
		}
	}
	narrow(&instance)
	if len(counts) == 0 {
		t.Fatal("the status has no count")
	}
	for name, count := range counts {
		if !count.IsZero() {
			t.Errorf("%s is left", name)
		}
	}
}
