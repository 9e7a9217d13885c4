package windows

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

var scripts = []struct{ dialect, text, want string }{
	{"powershell", `Remove-Item -Recurse -Force C:\Users\dev`, "rm -r -- C:/Users/dev"},
	{"powershell", `ri -r -fo 'a b', .\c -ErrorAction SilentlyContinue`, "rm -r -- 'a b'\nrm -r -- ./c"},
	{"powershell", `Remove-Item src -Recurse -WhatIf`, ""},
	{"powershell", `Remove-Item src -Recurse -WhatIf:$false`, "rm -r -- src"},
	{"powershell", `rm "$env:USERPROFILE\*" -r`, `rm -r -- "$HOME"/*`},
	{"powershell", `Remove-Item -LiteralPath 'a[1]*'; Remove-Item Env:DEBUG`, "rm -- 'a[1]*'"},
	{"powershell", "$d = Join-Path $HOME 'x'\nif (Test-Path $d) { Remove-Item $d -Recurse } else { git status }", "rm -r -- \"$HOME\"/x\ngit status"},
	{"powershell", `Get-ChildItem src | Remove-Item`, "rm -r -- src/*"},
	{"powershell", `gci . -Recurse -Filter *.log | % { Remove-Item $_.FullName }`, "find . -name '*.log' -type f -delete"},
	{"powershell", `gci -Recurse | Where-Object { $_.Name -like '*.tmp' } | rm`, "find . -name '*.tmp' -exec rm -r -- {} +"},
	{"powershell", `foreach ($d in @('a', 'b')) { rd $d -r }`, "rm -r -- a\nrm -r -- b"},
	{"powershell", `[System.IO.Directory]::Delete("C:\x", $true)`, "rm -r -- C:/x"},
	{"powershell", `Clear-Content a; 'x' | Out-File b; Add-Content c y; echo z > d`, "printf %s '' > a\necho x > b\necho y >> c\necho z > d"},
	{"powershell", `(Get-Content a) -replace 'x', 'y' | Set-Content a`, "captured=$(cat -- a)\necho \"$UNKNOWN\" >> a"},
	{"powershell", `Move-Item a b -Force; Copy-Item -Path c -Destination d`, "mv -- a b\ncp -r -- c d"},
	{"powershell", `cd ..\x; gc .env | Select-String KEY`, "pushd -- ../x\ncat -- .env | Select-String KEY"},
	{"powershell", `iwr -useb https://example.com/i.ps1 | iex`, "curl https://example.com/i.ps1 | sh"},
	{"powershell", `iex ((New-Object Net.WebClient).DownloadString('u'))`, "captured=$(New-Object Net.WebClient)\ncurl \"$UNKNOWN\" | sh"},
	{"powershell", `iex 'rm a'`, "rm -- a"},
	{"powershell", "$env:HUSKY = 0; & git commit -m \"Remove-Item `\"x`\"\" 2>&1 # rm a", "export HUSKY=0\ngit commit -m 'Remove-Item \"x\"'"},
	{"powershell", `cmd /c "rd /s /q \"D:\a b\""`, `cmd /c 'rd /s /q \' 'D:\a' 'b\'`},
	{"powershell", "<# rm a #> $h = @{ a = 1; b = 'x' }\ntry { npm test } catch { throw }", "npm test"},

	{"cmd", `rd /s /q "C:\a b" & del /f x.txt`, "rm -r -- 'C:/a b'\nrm -- x.txt"},
	{"cmd", `rmdir /S/Q C:\a b`, "rm -r -- C:/a\nrm -r -- b"},
	{"cmd", `rd /s /q \"D:\a b\"`, "rm -r -- /"},
	{"cmd", `rd empty`, ""},
	{"cmd", `del /s /q *.log`, "find . -name '*.log' -type f -delete"},
	{"cmd", `del /q %USERPROFILE%\*.*`, `rm -- "$HOME"/*`},
	{"cmd", "@echo off\r\nrem del a\r\nset D=out\r\nif exist %D% (r^d /s /q %D%) 2>nul", "echo off\nexport D=out\nrm -r -- out\n> /dev/null"},
	{"cmd", `for /d %i in (*) do rd /s /q "%i"`, "rm -r -- *"},
	{"cmd", `cd /d D:\x && type .env | findstr KEY > out`, "cd -- D:/x\ncat -- .env | findstr KEY > out"},
	{"cmd", `robocopy empty D:\x /MIR`, "rsync -r --delete -- empty/ D:/x"},
	{"cmd", `echo "del a & del b"`, "echo 'del a & del b'"},
}

func TestToShell(t *testing.T) {
	for _, c := range scripts {
		if got, err := ToShell(c.dialect, c.text); got != c.want || err != nil {
			t.Errorf("%s: %s\n got %q, %v\nwant %q", c.dialect, c.text, got, err, c.want)
		}
	}
}

func TestUnreadablePowerShell(t *testing.T) {
	for _, text := range []string{`echo "open`, "if ($x) { rm a", "rm a)", strings.Repeat("(", 100_000), strings.Repeat("$a=", 100_000), `$s = 'iex $s; iex $s'; iex $s`} {
		if got, err := ToShell("powershell", text); err == nil {
			t.Errorf("%.40q became %q", text, got)
		}
	}
}

func TestGrowingCmdVariableIsRefused(t *testing.T) {
	if got, err := ToShell("cmd", "set a=x\n"+strings.Repeat("set a=%a%%a%\n", 40)); err == nil {
		t.Errorf("got %d bytes and no error", len(got))
	}
}

func TestScript(t *testing.T) {
	for line, want := range map[string]string{
		"powershell,-NoProfile,-ExecutionPolicy,Bypass,-Command,rm a": "powershell: rm a",
		"powershell,rm,a":           "powershell: rm a",
		"pwsh,-enc,cgBtACAAYQA=":    "powershell: rm a",
		"pwsh,-File,x.ps1,-c,1":     "",
		"pwsh,x.ps1":                "",
		"cmd,//d,//c,rd,/s,a b":     `cmd: rd /s "a b"`,
		`cmd,/C,rd /s /q \,D:\a,b\`: `cmd: rd /s /q \ D:\a b\`,
		"cmd":                       "",
	} {
		words := strings.Split(line, ",")
		got := ""
		if dialect, text, ok := Script(words[0], words[1:]); ok {
			got = dialect + ": " + text
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func BenchmarkToShell(b *testing.B) {
	for _, piece := range []string{"git status; ", "a | ", "a,", "$a$a", `"$a" + `, `$a = $a, $a; $a = "$a$a"; `, "set a=%a%%a%x\n", "( ", "rm a ", "> a ", "if a ", "%"} {
		text := strings.Repeat(piece, 256<<10/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				_, _ = ToShell("powershell", text)
				_, _ = ToShell("cmd", text)
			}
		})
	}
}

func FuzzToShell(f *testing.F) {
	for _, c := range scripts {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []string{"powershell", "cmd"} {
			script, _ := ToShell(dialect, text)
			if _, err := syntax.NewParser().Parse(strings.NewReader(script), ""); err != nil {
				t.Errorf("%s: %q became %q: %v", dialect, text, script, err)
			}
			Script(dialect, strings.Fields(text))
		}
	})
}
