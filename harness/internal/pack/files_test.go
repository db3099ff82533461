package pack

import "testing"

func TestASecretIsToldFromCodeThatOnlyMentionsOne(t *testing.T) {
	for text, want := range map[string]bool{
		"export DB_PASSWORD=hunter22\n":               true,
		"AWS_SECRET_ACCESS_KEY='abc/def+123' # mine":  true,
		`api_key = "sk-12345678"`:                     true,
		`os.environ["HF_TOKEN"] = "hf_abcdefgh"`:      true,
		`command = ["./sim", "--token", "abc123def"]`: true,
		"url=postgres://me:hunter22@db/jobs":          true,
		"-----BEGIN OPENSSH PRIVATE KEY-----":         true,
		`token = "bucket"`:                            false,
		`TOKEN="$1"`:                                  false,
		"token = next(tokens)\nmax_tokens=100000":     false,
		`password = os.environ["PASSWORD"]`:           false,
		`command = ["./sim", "--token={token}"]`:      false,
		"see https://example.org:8080/a@b":            false,
	} {
		if got := hasSecret([]byte(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestAScriptThatOnlySetsVariablesIsNoCode(t *testing.T) {
	for text, want := range map[string]bool{
		"#!/bin/sh\n\nexport SITE=lab\nQUEUE=long\n": true,
		"RATE=2\necho $RATE\n":                       false,
		"rate = 2\n":                                 false,
		"":                                           false,
	} {
		if got := onlyAssigns([]byte(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
