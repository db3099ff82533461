// Package xmlrpc is the server's half of XML-RPC: it reads calls and writes responses.
// Values are those of encoding/json: nil, bool, json.Number, string, []any and map[string]any.
package xmlrpc

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// maxDepth bounds the nesting of elements.
const maxDepth = 32

type value struct {
	Text  string `xml:",chardata"`
	Typed []struct {
		XMLName xml.Name
		Text    string  `xml:",chardata"`
		Items   []value `xml:"data>value"`
		Members []struct {
			Name  string `xml:"name"`
			Value value  `xml:"value"`
		} `xml:"member"`
	} `xml:",any"`
}

// shallow passes on tokens, and refuses deep nesting and declarations.
type shallow struct {
	*xml.Decoder
	depth int
}

func (s *shallow) Token() (xml.Token, error) {
	token, err := s.Decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		s.depth++
		if s.depth > maxDepth {
			return nil, fmt.Errorf("elements are nested more than %d deep", maxDepth)
		}
	case xml.EndElement:
		s.depth--
	case xml.Directive:
		return nil, errors.New("a call may not have a DOCTYPE")
	}
	return token, err
}

// DecodeCall reads a methodCall.
func DecodeCall(data []byte) (method string, params []any, err error) {
	var call struct {
		XMLName xml.Name `xml:"methodCall"`
		Method  string   `xml:"methodName"`
		Params  []value  `xml:"params>param>value"`
	}
	source := xml.NewDecoder(bytes.NewReader(data))
	source.CharsetReader = charset.NewReaderLabel
	if err := xml.NewTokenDecoder(&shallow{Decoder: source}).Decode(&call); err != nil {
		return "", nil, fmt.Errorf("this is no XML-RPC call: %w", err)
	}
	params, err = decodeAll(call.Params)
	return strings.TrimSpace(call.Method), params, err
}

func decodeAll(values []value) (decoded []any, err error) {
	decoded = make([]any, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		decoded[i], err = values[i].decode()
	}
	return decoded, err
}

func (v value) decode() (_ any, err error) {
	if len(v.Typed) == 0 {
		return v.Text, nil
	}
	typed := v.Typed[0]
	switch kind, text := typed.XMLName.Local, strings.TrimSpace(typed.Text); {
	case len(v.Typed) > 1:
		return nil, errors.New("a value has more than one type")
	case kind == "string":
		return typed.Text, nil
	case kind == "nil":
		return nil, nil
	case kind == "array":
		return decodeAll(typed.Items)
	case kind == "struct":
		members := map[string]any{}
		for i := 0; i < len(typed.Members) && err == nil; i++ {
			members[typed.Members[i].Name], err = typed.Members[i].Value.decode()
		}
		return members, err
	case kind == "boolean" && (text == "0" || text == "1"):
		return text == "1", nil
	case kind == "int" || kind == "i4" || kind == "i8":
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return json.Number(strconv.FormatInt(n, 10)), nil
		}
	case kind == "double":
		if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(x, 0) && !math.IsNaN(x) {
			return json.Number(strconv.FormatFloat(x, 'f', -1, 64)), nil
		}
	}
	return nil, fmt.Errorf("%.40q cannot be read as %.40s", typed.Text, typed.XMLName.Local)
}
