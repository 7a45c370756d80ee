package sim

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// object is a Kubernetes object, or any other JSON that needs no type.
type object = map[string]any

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // Every type here can be marshalled.
	}
	return data
}

func clone[T any](value T) (copied T) {
	if err := json.Unmarshal(encode(value), &copied); err != nil {
		panic(err)
	}
	return copied
}

func same(a, b any) bool { return reflect.DeepEqual(a, b) || bytes.Equal(encode(a), encode(b)) }

// at walks down nested objects, making those that are missing.
func at(o object, path ...string) object {
	for _, name := range path {
		child, ok := o[name].(object)
		if !ok {
			child = object{}
			o[name] = child
		}
		o = child
	}
	return o
}

// convert reads one type's JSON as another.
func convert[T any](value any) (converted T) {
	_ = json.Unmarshal(encode(value), &converted) // What does not fit is left out.
	return converted
}

// patched is target with the changes that lead from one object to another, as a merge patch makes them.
func patched(target, from, to object) object {
	patch, err := jsonpatch.CreateMergePatch(encode(from), encode(to))
	if err != nil {
		panic(err) // Both are objects.
	}
	result, err := jsonpatch.MergePatch(encode(target), patch)
	if err != nil {
		panic(err)
	}
	return convert[object](json.RawMessage(result))
}

// within is the part of an object whose fields another has too. A list counts as one value.
func within(o, shape object) object {
	part := object{}
	for name, value := range o {
		child, isObject := value.(object)
		childShape, isShaped := shape[name].(object)
		switch {
		case isObject && isShaped:
			part[name] = within(child, childShape)
		case shape[name] != nil:
			part[name] = value
		}
	}
	return part
}

func marshalOpen(known any, other object) ([]byte, error) {
	if len(other) == 0 {
		return json.Marshal(known)
	}
	all := convert[object](known)
	maps.Copy(all, other)
	return json.Marshal(all)
}

// unmarshalOpen gives other the fields that known has no place for.
func unmarshalOpen[T any](data []byte, known *T, other *object) error {
	var rest object
	if err := json.Unmarshal(data, &rest); err != nil {
		return err
	}
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		delete(rest, name)
	}
	if len(rest) > 0 {
		*other = rest
	}
	return json.Unmarshal(data, known)
}

// These are the same types without their methods.
type (
	plainSpec   Spec
	plainSource Source
	plainPolicy SyncPolicy
)

// MarshalJSON writes Other among the fields.
func (spec Spec) MarshalJSON() ([]byte, error) { return marshalOpen(plainSpec(spec), spec.Other) }

// UnmarshalJSON fills Other.
func (spec *Spec) UnmarshalJSON(data []byte) error {
	return unmarshalOpen(data, (*plainSpec)(spec), &spec.Other)
}

// MarshalJSON writes Other among the fields.
func (source Source) MarshalJSON() ([]byte, error) {
	return marshalOpen(plainSource(source), source.Other)
}

// UnmarshalJSON fills Other.
func (source *Source) UnmarshalJSON(data []byte) error {
	return unmarshalOpen(data, (*plainSource)(source), &source.Other)
}

// MarshalJSON writes Other among the fields.
func (p SyncPolicy) MarshalJSON() ([]byte, error) { return marshalOpen(plainPolicy(p), p.Other) }

// UnmarshalJSON fills Other.
func (p *SyncPolicy) UnmarshalJSON(data []byte) error {
	return unmarshalOpen(data, (*plainPolicy)(p), &p.Other)
}

func itoa(n int) string { return strconv.Itoa(n) }
