package sim

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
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

func itoa(n int) string { return strconv.Itoa(n) }
