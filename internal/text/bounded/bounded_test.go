package bounded

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
)

func TestReadStopsAtTheLimit(t *testing.T) {
	if data, err := Read("it", strings.NewReader("four"), 4); string(data) != "four" || err != nil {
		t.Errorf("at the limit: %q, %v", data, err)
	}
	if _, err := Read("it", rand.Reader, 2<<10); fmt.Sprint(err) != "it is larger than the limit of 2 KiB" {
		t.Errorf("endless input: %v", err)
	}
	if _, err := ReadFile(t.TempDir(), 4); !strings.Contains(fmt.Sprint(err), "not a regular file") {
		t.Errorf("a folder: %v", err)
	}
}
