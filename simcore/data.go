package simcore

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// Data returns a list or table as a value. Its text is JSON with sorted keys, so
// equal data are equal values. It panics if encoding/json cannot write the content.
func Data(content any) Value {
	var plain any
	text, err := json.Marshal(content)
	if err == nil {
		err = json.Unmarshal(text, &plain)
	}
	if err == nil {
		text, err = json.Marshal(plain)
	}
	if err != nil {
		panic(fmt.Sprintf("simcore: %v", err))
	}
	return Value{kind: KindData, text: string(text)}
}

// Decode reads a data parameter into target as encoding/json would, but refuses a
// key that target has no field for. Its error blames the parameter.
func (p Params) Decode(name string, target any) error {
	decoder := json.NewDecoder(strings.NewReader(p[name].text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(target)
	if err == nil {
		return nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		found := strings.NewReplacer("array", "list", "object", "table", "string", "text").Replace(mismatch.Value)
		fault := fmt.Sprintf("%s must be %s, not %s", mismatch.Field, wanted(mismatch.Type), found)
		return Errorf(name, "%s", strings.TrimSpace(fault)) // The field is empty where the whole value is wrong.
	}
	return Errorf(name, "%s", strings.Replace(err.Error(), "json: unknown field", "unknown key", 1))
}

func wanted(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "a table"
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
