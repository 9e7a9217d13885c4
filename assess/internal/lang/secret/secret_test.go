package secret

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// Tokens are put together here so that no scanner takes this file for a leak.
var (
	github = "ghp_" + strings.Repeat("aB3dE6", 6)
	aws    = "AKIA" + "Q7R2M4N8P3K5T6W9"
	pem    = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat("MIIEow9q", 8) + "\nAb==\n-----END RSA PRIVATE KEY-----"
	jwt    = "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.c2lnbmF0dXJlMTIz"
)

var masks = []struct{ text, want string }{
	{"echo " + github + " done", "echo MASKED_GITHUB_TOKEN done"},
	{"GH_TOKEN=" + github + " gh pr list", "GH_TOKEN=MASKED_GITHUB_TOKEN gh pr list"},
	{`printf 'a\n` + aws + `'`, `printf 'a\nMASKED_AWS_ACCESS_KEY'`},
	{"cat <<E\n" + pem + "\nE", "cat <<E\nMASKED_PRIVATE_KEY\nE"},
	{"x " + jwt + ".", "x MASKED_JWT."},
	{"psql postgres://app:s3cr@t@db/x", "psql postgres://app:MASKED_PASSWORD@db/x"},
	{`curl -H "Authorization: Bearer abc123" x`, `curl -H "Authorization: Bearer MASKED_TOKEN" x`},
	{`curl -H 'X-Api-Key: k123' -u me:pw x`, `curl -H 'X-Api-Key: MASKED_SECRET' -u me:MASKED_PASSWORD x`},
	{"mysql -uroot -phunter2 app", "mysql -uroot -pMASKED_PASSWORD app"},
	{"sshpass -p 'a b' ssh -p 22 host", "sshpass -p 'MASKED_PASSWORD' ssh -p 22 host"},
	{"tool --password hunter2 --token=abc", "tool --password MASKED_PASSWORD --token=MASKED_TOKEN"},
	{`PGPASSWORD="two words" psql`, `PGPASSWORD="MASKED_PASSWORD" psql`},
	{"ALTER USER a PASSWORD 'pw'", "ALTER USER a PASSWORD 'MASKED_PASSWORD'"},
	{"aws_secret_access_key = wJal9/K7", "aws_secret_access_key = MASKED_SECRET"},
	{`{"apiKey": "a\"b", "token": 5}`, `{"apiKey": "MASKED_SECRET", "token": 5}`},
	{`{"body":"{\"password\":\"pw\"}"}`, `{"body":"{\"password\":\"MASKED_PASSWORD\"}"}`},
	{`{"a":"password=","b":"c"}`, ""},
	{"mysql -p app; mkdir -p x", ""},
	{`TOKEN=$OTHER PASSWORD="${X}" max_tokens=5 docker login --password-stdin`, ""},
	{`TOKEN="x$(rm -rf src)"`, ""},
	{`echo "token=" ; rm -rf src ; echo "x"`, ""},
	{"token = next(tokens); password: required", ""},
	{"http://localhost:3000/a@b task-runner-with-a-very-long-name-indeed", ""},
	{`s.startswith("-----BEGIN PRIVATE KEY-----") and s.endswith("-----END PRIVATE KEY-----")`, ""},
}

func TestMask(t *testing.T) {
	for _, c := range masks {
		if c.want == "" {
			c.want = c.text
		}
		if got := Mask(c.text); got != c.want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func TestCertain(t *testing.T) {
	quoted, _ := json.Marshal(pem)
	for text, want := range map[string]bool{
		github: true, aws: true, pem: true, string(quoted): true, "Authorization: token " + github: true,
		"AKIA" + "IOSFODNN7EXAMPLE": false, "ghp_" + strings.Repeat("x", 36): false, "password=hunter2": false, jwt: false,
	} {
		if found := Find(text); len(found) != 1 || found[0].Certain != want {
			t.Errorf("Find(%q) = %v, want one with Certain %v", text, found, want)
		}
	}
}

func TestEveryFormatIsFound(t *testing.T) {
	for _, f := range formats {
		token := f.prefix + strings.Repeat("A7", f.least)[:f.least]
		if found := Find("x " + token); len(found) != 1 || found[0] != (Finding{f.kind, 2, 2 + len(token), true}) {
			t.Errorf("%s: found %v", f.prefix, found)
		}
	}
}

func TestNameLooksSecret(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "DB_PASSWORD PGPASSWORD apiKey APIKey x-api-key GITHUB_TOKEN AWS_SECRET_ACCESS_KEY client_secret SECRET_KEY_BASE MYSQL_PWD _authToken",
		false: "PWD OLDPWD PATH key max_tokens TOKEN_URL nextPageToken SSH_AUTH_SOCK PUBLIC_KEY primary_key bypass AWS_ACCESS_KEY_ID PASSWORD_FILE",
	} {
		for name := range strings.FieldsSeq(names) {
			if NameLooksSecret(name) != want {
				t.Errorf("NameLooksSecret(%q) = %v", name, !want)
			}
		}
	}
}

func FuzzMask(f *testing.F) {
	for _, c := range masks {
		f.Add(c.text)
	}
	masked, unchanged := places(f)
	for _, text := range append(masked, unchanged...) {
		f.Add(strings.ReplaceAll(text, "SECRET", "hunter22"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		wrapped, _ := json.Marshal(map[string][]string{text: {text, text}})
		for _, text := range []string{text, string(wrapped)} {
			masked := Mask(text)
			if again := Mask(masked); again != masked {
				t.Errorf("%q became %q, then %q", text, masked, again)
			}
			if json.Valid([]byte(text)) && !json.Valid([]byte(masked)) {
				t.Errorf("%q became invalid JSON: %q", text, masked)
			}
		}
	})
}

func BenchmarkMask(b *testing.B) {
	for name, text := range map[string]string{
		"command": `cd /home/dev/project && python -m pytest tests/test_models.py -k "not slow" 2>&1 | tail -20`,
		"names":   strings.Repeat("token='", 1<<17),
		"headers": strings.Repeat("-----BEGIN PRIVATE KEY----- (", 1<<15),
		"words":   strings.Repeat("set password mysql -x (a ", 1<<15),
		"pairs":   strings.Repeat("pass:token:", 1<<16),
		"prefix":  strings.Repeat("sk-eyJ-", 1<<17),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Mask(text)
			}
		})
	}
}

// places reads the two parts of testdata/places.txt.
func places(t testing.TB) (masked, unchanged []string) {
	data, err := os.ReadFile("testdata/places.txt")
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(strings.ReplaceAll(string(data), "\r", ""), "\n== ")
	texts := func(part string) []string {
		lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(part), "\n\t", "\x00"), "\n")[1:]
		for i := range lines {
			lines[i] = strings.ReplaceAll(lines[i], "\x00", "\n")
		}
		return lines
	}
	return texts(parts[1]), texts(parts[2])
}

func TestASecretIsKnownByItsPlace(t *testing.T) {
	masked, _ := places(t)
	for _, form := range masked {
		for _, password := range []string{"hunter22", "Zk8qLw2xRv9TnB4y", "tr0ub4dor-and_3"} {
			got := Mask(strings.ReplaceAll(form, "SECRET", password))
			if strings.Contains(got, password) || got[0] != form[0] {
				t.Errorf("%s\n\tbecame %s", form, got)
				break
			}
		}
	}
}

func TestOrdinaryArgumentsStay(t *testing.T) {
	_, unchanged := places(t)
	for _, text := range unchanged {
		if got := Mask(text); got != text {
			t.Errorf("%s\n\tbecame %s", text, got)
		}
	}
}
