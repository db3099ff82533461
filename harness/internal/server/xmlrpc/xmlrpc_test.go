package xmlrpc

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func call(values string) []byte {
	return []byte("<methodCall><methodName>m</methodName><params><param>" + values + "</param></params></methodCall>")
}

const everyType = `<value><struct><member><name>k</name><value><array><data><value> a&lt; </value><value><i4>+7</i4></value>
	<value><double>-1.5</double></value><value><boolean>1</boolean></value><value><nil/></value></data></array></value></member></struct></value>`

func TestEveryTypeIsRead(t *testing.T) {
	want := []any{map[string]any{"k": []any{" a< ", json.Number("7"), json.Number("-1.5"), true, nil}}}
	if method, params, err := DecodeCall(call(everyType)); err != nil || method != "m" || !reflect.DeepEqual(params, want) {
		t.Errorf("the call is %s %#v, %v", method, params, err)
	}
}

func TestBadCallsAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		string(call(strings.Repeat("<value><array><data>", 10_000))): "nested",
		`<!DOCTYPE a [<!ENTITY e "x">]><methodCall/>`:                "DOCTYPE",
		string(call("<value><int>1.5</int></value>")):                "cannot be read as int",
		"<methodResponse/>": "no XML-RPC call",
	} {
		if _, _, err := DecodeCall([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.60s gave %v", text, err)
		}
	}
}

func FuzzWhatIsReadCanBeWrittenAndReadAgain(f *testing.F) {
	f.Add(call(everyType))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, params, err := DecodeCall(data)
		if err != nil || len(params) == 0 {
			return
		}
		result, _ := json.Marshal(params[0])
		response, err := EncodeResponse(result)
		_, again, readErr := DecodeCall([]byte(strings.ReplaceAll(string(response), "methodResponse>", "methodCall>")))
		if err != nil || readErr == nil && len(again) != 1 {
			t.Errorf("%s gave %s, %v", result, response, err)
		} else if readErr != nil && !strings.Contains(readErr.Error(), "nested") {
			t.Errorf("%s cannot be read: %v", response, readErr)
		}
	})
}
