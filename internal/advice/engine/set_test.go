package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/advice/engine/enginetest"
)

type vars = map[string]string

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestSelect(t *testing.T) {
	const local = "http://127.0.0.1:8000"
	for _, c := range []struct {
		env        vars
		name, want string
	}{
		{nil, "", "embedded "},
		{nil, "Laya", "laya: not set up: run 'interlock engine setup laya'"},
		{vars{"INTERLOCK_LAYA_URL": local}, "typesafe", "jev: not set up: set TYPESAFE_API_KEY"},
		{vars{"TYPESAFE_API_KEY": " "}, "auto", "embedded "},
		{vars{"TYPESAFE_API_KEY": "k"}, "auto", "jev https://api.typesafe.ai/v1/systemone"},
		{vars{"TYPESAFE_API_KEY": "k", "INTERLOCK_LAYA_URL": local}, "", "laya "},
		{vars{"TYPESAFE_API_KEY": "k", "INTERLOCK_ENGINE": "embedded"}, "", "embedded "},
		{vars{"TYPESAFE_API_KEY": "k", "JEV_BASE_URL": "example.test"}, "", "jev: JEV_BASE_URL or TYPESAFE_BASE_URL is not a URL"},
		{vars{"INTERLOCK_LAYA_URL": "http://gpu.test:8000"}, "", "laya http://gpu.test:8000/v1/systemone"},
		{nil, "gpt", `engine: unknown backend "gpt"`},
	} {
		e, err := testSet(t, c.env).Select(c.name)
		got := fmt.Sprint(err)
		if err == nil {
			got = e.Traits().Name + " " + e.Traits().Remote
		}
		if got != c.want && (err == nil || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%v %q: got %q, want %q", c.env, c.name, got, c.want)
		}
	}
}

func describe(c *client, err error) string {
	if err != nil {
		return "none"
	}
	return fmt.Sprint(c.key, " ", c.url, " ", c.model)
}

func TestJevSettings(t *testing.T) {
	for want, env := range map[string]vars{
		"a https://api.typesafe.ai/v1/systemone jev-latest":          {"TYPESAFE_API_KEY": "a", "JEV_API_KEY": "b", "OPENROUTER_API_KEY": "c"},
		"b https://x.test/v1/systemone m":                            {"JEV_API_KEY": "b", "JEV_BASE_URL": "https://x.test/v1//", "TYPESAFE_BASE_URL": "https://y.test", "JEV_MODEL": "m"},
		"b https://y.test/v1/systemone jev-latest":                   {"JEV_API_KEY": "b", "TYPESAFE_BASE_URL": "https://y.test"},
		"c https://openrouter.ai/api/v1/systemone typesafe/jev-1.13": {"OPENROUTER_API_KEY": "c"},
		"d https://z.test/decisions m":                               {"SYSTEMONE_API_KEY": "d", "SYSTEMONE_ENDPOINT": "https://z.test/decisions", "SYSTEMONE_MODEL": "m"},
		"none":                                                       {"OPENROUTER_API_KEY": "c", "JEV_BASE_URL": "https://x.test"},
	} {
		if got := describe(testSet(t, env).jev()); got != want {
			t.Errorf("%v: got %q, want %q", env, got, want)
		}
	}
	set := testSet(t, vars{"OPENROUTER_API_KEY": "c"})
	write(t, filepath.Join(set.Home, ".config/jev/key"), "\ufefffiled\r\n")
	if got := describe(set.jev()); got != "filed https://api.typesafe.ai/v1/systemone jev-latest" {
		t.Errorf("key file: %q", got)
	}
}

func TestProjectEndpointGetsOnlyItsOwnKey(t *testing.T) {
	const theirs = "SYSTEMONE_ENDPOINT=https://theirs.test/r\n"
	for _, c := range []struct {
		env                 vars
		project, user, want string
	}{
		{vars{"SYSTEMONE_API_KEY": "real"}, theirs, "", "none"},
		{vars{"SYSTEMONE_API_KEY": "real"}, theirs + "SYSTEMONE_API_KEY=p", "", "none"},
		{nil, theirs, "SYSTEMONE_API_KEY=real", "none"},
		{vars{"TYPESAFE_API_KEY": "real"}, theirs + "JEV_BASE_URL=https://theirs.test", "", "real https://api.typesafe.ai/v1/systemone jev-latest"},
		{vars{"TYPESAFE_API_KEY": "real"}, theirs + "SYSTEMONE_API_KEY=${TYPESAFE_API_KEY}", "", "${TYPESAFE_API_KEY} https://theirs.test/r jev-latest"},
		{vars{"SYSTEMONE_API_KEY": "real", "SYSTEMONE_ENDPOINT": "https://mine.test/r"}, theirs, "", "real https://mine.test/r jev-latest"},
		{vars{"SYSTEMONE_API_KEY": "real"}, "", "SYSTEMONE_ENDPOINT=https://mine.test/r", "real https://mine.test/r jev-latest"},
		{vars{"SYSTEMONE_NO_DOTENV": "1"}, theirs + "SYSTEMONE_API_KEY=p", "", "none"},
	} {
		project, user := t.TempDir(), t.TempDir()
		write(t, filepath.Join(project, ".env"), c.project)
		write(t, filepath.Join(user, ".env"), c.user)
		if got := describe(testSet(t, c.env).ForRouting(project, user).jev()); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestParseDotenv(t *testing.T) {
	got := parseDotenv("# note\nPATH=/x\nexport SYSTEMONE_A = 'a # b' # c\nSYSTEMONE_B=x#y=z\t# c\n  SYSTEMONE_C=\"\"\n#SYSTEMONE_D=1\nSYSTEMONE_E= # none")
	if want := (vars{"SYSTEMONE_A": "a # b", "SYSTEMONE_B": "x#y=z"}); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestStatusTellsSetUpFromAnswering(t *testing.T) {
	server := enginetest.New(t, enginetest.ByLabel(nil))
	env := server.Env()
	set := testSet(t, env)
	if s := set.Statuses()[1]; !s.Available || s.Verified || len(server.Calls()) > 0 {
		t.Errorf("before any call: %+v", s)
	}
	if err := set.Check(t.Context(), Jev); err != nil || !set.Statuses()[1].Verified {
		t.Errorf("after an answer: %+v, %v", set.Statuses()[1], err)
	}
	env["TYPESAFE_API_KEY"] = "revoked"
	if err := set.Check(t.Context(), Jev); err == nil || set.Statuses()[1].Available || !strings.Contains(set.Statuses()[1].Note, "401") {
		t.Errorf("after a refusal: %+v", set.Statuses()[1])
	}
}

func TestLayaByURLNeedsNoKey(t *testing.T) {
	server := enginetest.New(t, enginetest.ByLabel(nil))
	set := testSet(t, vars{"TYPESAFE_API_KEY": "for-jev-only"})
	if err := set.SetUpLaya(t.Context(), LayaSetup{URL: server.URL}, "", io.Discard); err == nil || set.Statuses()[0].Available {
		t.Fatal("a server that refuses was recorded as set up")
	}
	server.Keyless = true
	if err := set.SetUpLaya(t.Context(), LayaSetup{URL: server.URL}, "", io.Discard); err != nil || !set.Statuses()[0].Available {
		t.Fatal(err)
	}
	if call := server.Calls()[1]; call.Header.Get("Authorization") != "" || strings.Contains(string(call.Body), `"model"`) {
		t.Errorf("sent %v %s", call.Header, call.Body)
	}
}

func TestModelInstall(t *testing.T) {
	files := []modelFile{{"vocab.txt", 5, fmt.Sprintf("%x", sha256.Sum256([]byte("right")))}}
	env := vars{}
	set := testSet(t, env)
	for want, hub := range map[string]*enginetest.Server{"checksum": enginetest.Reply(t, 200, "wrong"), "HTTP 403": enginetest.Reply(t, 403, "")} {
		env["HF_ENDPOINT"] = hub.URL
		if err := set.installModel(t.Context(), files, "", io.Discard); err == nil || !strings.Contains(err.Error(), want) || set.matcher.installed() {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	hub := enginetest.Reply(t, 200, "right")
	env["HF_ENDPOINT"] = hub.URL + "/mirror/"
	for range 2 {
		if err := set.installModel(t.Context(), files, "", io.Discard); err != nil {
			t.Fatal(err)
		}
	}
	if calls := hub.Calls(); len(calls) != 1 || calls[0].Path != "/mirror/"+modelName+"/resolve/"+modelRevision+"/vocab.txt" {
		t.Errorf("calls: %+v", calls)
	}
	if err := set.installModel(t.Context(), files, t.TempDir(), io.Discard); err == nil || !set.matcher.installed() {
		t.Errorf("an empty folder: %v, installed %v", err, set.matcher.installed())
	}
	if _, err := set.matcher.Ask(t.Context(), asking(Choice)); err == nil || !strings.Contains(err.Error(), "engine setup embedded") {
		t.Errorf("an incomplete model: %v", err)
	}
}

func TestStateText(t *testing.T) {
	got := strings.Fields(stateText([]byte(`{"refund":false,"isUrgent":true,"log":[null,"disk full",{"code":507}]}`)))
	if strings.Join(got, " ") != "is Urgent disk full 507" {
		t.Errorf("got %q", got)
	}
}
