package main

import (
	"os"
	"testing"

	"github.com/interlock/interlock/internal/text/textfile"
)

func TestBuiltinPacksAreCurrent(t *testing.T) {
	want, err := generate("../../packs")
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../" + output)
	if err != nil {
		t.Fatal(err)
	}
	if textfile.Decode(got) != string(want) {
		t.Fatal("the packs have changed: run go generate ./policy")
	}
}
