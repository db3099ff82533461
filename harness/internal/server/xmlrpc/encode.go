package xmlrpc

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// EncodeResponse writes a result, which is given as JSON so that both protocols say the same.
func EncodeResponse(result []byte) ([]byte, error) {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(result))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	return respond("<params><param>", decoded, "</param></params>"), nil
}

// EncodeFault writes a failure.
func EncodeFault(code int, message string) []byte {
	return respond("<fault>", map[string]any{"faultCode": json.Number(strconv.Itoa(code)), "faultString": message}, "</fault>")
}

func respond(before string, v any, after string) []byte {
	out := bytes.NewBufferString(xml.Header + "<methodResponse>" + before)
	encode(out, v)
	out.WriteString(after + "</methodResponse>\n")
	return out.Bytes()
}

func encode(out *bytes.Buffer, v any) {
	text := func(element, content string) {
		out.WriteString("<" + element + ">")
		_ = xml.EscapeText(out, []byte(content)) // A buffer takes any write.
		out.WriteString("</" + element + ">")
	}
	out.WriteString("<value>")
	switch v := v.(type) {
	case nil:
		out.WriteString("<nil/>")
	case bool:
		text("boolean", map[bool]string{false: "0", true: "1"}[v])
	case json.Number:
		text(number(v))
	case []any:
		out.WriteString("<array><data>")
		for _, item := range v {
			encode(out, item)
		}
		out.WriteString("</data></array>")
	case map[string]any:
		out.WriteString("<struct>")
		for _, name := range slices.Sorted(maps.Keys(v)) {
			out.WriteString("<member>")
			text("name", name)
			encode(out, v[name])
			out.WriteString("</member>")
		}
		out.WriteString("</struct>")
	default:
		text("string", fmt.Sprint(v))
	}
	out.WriteString("</value>")
}

// number keeps to the standard's 32-bit integers, and uses the i8 extension only where a double would lose digits.
func number(v json.Number) (element, content string) {
	switch n, err := v.Int64(); {
	case err == nil && n == int64(int32(n)):
		return "int", v.String()
	case err == nil && (n > 1<<53 || n < -1<<53):
		return "i8", v.String()
	}
	x, _ := v.Float64() // It came from a float or an integer.
	return "double", strconv.FormatFloat(x, 'f', -1, 64)
}
