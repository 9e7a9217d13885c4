package main

import (
	"os"
	"testing"

	"github.com/interlock/interlock/internal/text/textfile"
)

func TestBuiltinPacksAreCurrent(t *testing.T) {
	check := func(file string, generate func(dir string) ([]byte, error), dir string) {
		want, err := generate("../../" + dir)
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile("../../" + file)
		if err != nil {
			t.Fatal(err)
		}
		if textfile.Decode(got) != string(want) {
			t.Errorf("policy/%s has changed: run go generate ./policy", dir)
		}
	}
	check(output, generate, "packs")
	check(wordsOutput, generateWords, "packs/words")
}
