package main

import (
	"os"
	"testing"

	"github.com/interlock/interlock/internal/text/textfile"
	"github.com/interlock/interlock/policy"
)

func TestPageIsCurrent(t *testing.T) {
	got, err := os.ReadFile("../../" + output)
	if err != nil {
		t.Fatal(err)
	}
	if textfile.Decode(got) != page(policy.Packs()) {
		t.Fatal("docs/rules.md is out of date: run go generate ./policy")
	}
}
