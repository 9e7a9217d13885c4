package matrixfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/advice/matrix"
)

func describe(d *matrix.Decision) string {
	text := d.Question
	for _, c := range d.CriteriaView() {
		text += fmt.Sprintf(" | %s %v %v", c.Name, c.Weight, c.HigherIsBetter)
		for _, option := range d.Options {
			text += fmt.Sprintf(" %s=%v", option, d.Scores[option][c.Name].Score)
		}
	}
	return text
}

func utf16le(text string) string {
	out := []byte{0xff, 0xfe}
	for _, r := range text {
		out = append(out, byte(r), byte(r>>8))
	}
	return string(out)
}

func TestEveryFormGivesOneMatrix(t *testing.T) {
	const want = "Which? | durée 0.6 true Redis=4 SQS=9 | cost 0.4 false Redis=2.5 SQS=5"
	for name, text := range map[string]string{
		"Which?.csv":     "criterion,weight,better,Redis,SQS\ndurée,3,higher,4,9\ncost,2,lower,2.5,5",
		"german.csv":     "\ufeffWhich?;;;;\r\nAs of March;;;;\r\n;;;;\r\nKriterium;Gewicht;Direction;Redis;SQS\r\ndurée;0,6;max;4;9,0\r\n;;;;\r\ncost;0,4;min;2,5;5\r\nSumme;1;;5,4;7,4\r\n",
		"quoted.csv":     "Question:,Which?\n,Weight (%),Lower is better?,Redis,SQS,Notes\ndurée,60%,no,4,9,fine\ncost,40 %,YES,\"2,5\",5/10,\nSource: our trial\n",
		"margin.csv":     ",,\n,Which?\n\n,#,Criterion,Redis,SQS,Importance,Goal,\n,1,durée,4,9,3/5,+,\n,2,cost,2.5,5,2/5,-,\n",
		"options.csv":    "Which?\nOption,durée,cost,Total\nRedis,4,2.5,5.4\nSQS,9,5,7.4\nWeight,3,2,5\nHigher is better,TRUE,FALSE\n",
		"weights-up.csv": "Which?,2026\n,durée,cost\nweight,3,2\nbetter,,lower\nRedis,4,2.5\nSQS,9,5\n",
		"reversed.csv":   "Which?\nRedis,SQS,better,weight,criterion\n4,9,higher,3,durée\n2.5,5,lower,2,cost\n",
		"remarks.csv":    "Which?\n#,durée,cost,option,Remarks\n1,4,2.5,Redis,ok\n2,9,5,SQS,ok\n,3,2,weight,ok\n,up,down,goal,\n",
		"pasted.yaml":    "```yaml\nquestion:\u00a0Which?\ncriteria: {durée: 3, cost: {weight: 2, goal: min}}\noptions:\n\u00a0 Redis: {dure\u0301e: 4, cost: 2.5}\n  SQS: {durée: 9, cost: 5}\n```\n",
		"hint.csv":       "sep=;\nWhich?\nc;weight;better;Redis;SQS\ndur\xe9e;1,500;up;4;9\ncost;1;down;2,5;5\n",
		"unicode.txt":    utf16le("Which?\nc\tweight\tbetter\tRedis\tSQS\ndurée\t3\t\t4\t9\ncost\t2\tlower\t2.5\t5\n"),
		"short.yaml":     "question: Which?\ncriteria:\n  durée: 3\n  cost: {weight: 2, better: lower}\noptions:\n  Redis:\n    durée: 4\n    COST: 2,5\n  SQS: {durée: {score: 9, why: Replicated}, cost: '5'}\n",
		"lists.yml":      "---\nTitle: Which?\nCriteria:\n- durée: 60%\n- {name: cost, weight: 40%, higher_is_better: no}\noptions:\n- name: Redis\n  scores: {durée: 4, cost: 2.5}\n- {name: SQS, durée: 9, cost: 5}\n---\n",
		"merged":         "question: Which?\ncriteria: {durée: 3, cost: {weight: 2, lowerIsBetter: true}}\nscores:\n  Redis: &a {durée: 4, cost: 2.5}\n  SQS: &b {<<: [*a, *b], durée: 9, cost: 5}\n",
		"tool.json": `{ // as start_decision takes it
			"question": "Which?", "options": ["Redis", "SQS"],
			"criteria": [{"name": "dur\u00e9e", "weight": 3}, {"name": "cost", "weight": 2e0, "higher_is_better": false}],
			"scores": {"Redis": {"durée": 4, "cost": 2.5}, "SQS": {"durée": {"score": 9, "rationale": "\/ \ud83d\ude00"}, "cost": 5}},}`,
	} {
		d, _, err := Read(name, []byte(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := describe(d); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestLabelsCanBeNames(t *testing.T) {
	for text, want := range map[string]string{
		"part,weight,A,B\nweight,1,1,2\ntotal,3,3,4\nTotal,4,2.5,3.5\n":        "x | weight 0.25 true A=1 B=2 | total 0.75 true A=3 B=4",
		"option,weight,price (lower is better)\nA,1,3\nB,2,4\nweights,1,3\n":   "x | weight 0.25 true A=1 B=2 | price (lower is better) 0.75 false A=3 B=4",
		"criterion,weight,2025,2026\nrank,1,1,2\nscore,1,3,4\nrank,,2,1\nnb\n": "x | rank 0.5 true 2025=1 2026=2 | score 0.5 true 2025=3 2026=4",
	} {
		d, _, err := Read("x.csv", []byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := describe(d); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	_, notes, err := Read("x.csv", []byte("c,weight,A,B,notes\nx,1,1,2\ny,1,3,4\nTotal,2,2,3\nby us\n"))
	if got := strings.Join(notes, "\n"); err != nil || len(notes) != 3 || !strings.Contains(got, "line 4: left out 'Total'") {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestRefusals(t *testing.T) {
	const header, criteria = "c,weight,better,A,B\nx,1,,1,2\n", "criteria: {x: 1, y: 1}\n"
	for text, want := range map[string]string{
		"":                            "empty",
		"PK\x03\x04":                  "save the sheet as CSV",
		"c,A,B\nx,1,2\n":              `labelled "weight"`,
		header + "y,NaN,,1,2":         "line 3: the weight of 'y': 'NaN' is not a finite number",
		header + "y,1e999,,1,2":       "not a finite number",
		header + "y,,,1,2":            "line 3: the criterion 'y' has no weight",
		header + "y,\"1,500\",,1,2":   "could be a decimal or 1500",
		header + "y,50%,,1,2":         "line 2: the weight of 'x' is 1 among percentages",
		header + "y,1,sideways,1,2":   "must be higher or lower",
		header + "y,1,,11,2":          "line 3: the score of A/y must be a number from 0 to 10",
		header + "y,1,,#REF!,2":       "'#REF!' is not a number",
		header + "y,1,,7,5,2":         "line 3: '2' belongs to no option",
		header + ",1,,7,5":            "belongs to no criterion",
		header + "X,1,,7,5":           "'X' repeats 'x'",
		criteria + "option: [A, B]":   "line 2: unknown key 'option' in a matrix: did you mean 'options'?",
		criteria + criteria:           "'criteria' twice",
		criteria + "---\n" + criteria: "second document",
		"criteria:\n\tx: 1":           "not tabs",

		criteria + "options: {A: {x: 1, z: 2}, B: }":              "line 2: Unknown criterion 'z'",
		criteria + "options: {A: {x: 1, X: 2}, B: }":              "A/x is scored twice",
		criteria + "options: {A: {x: .nan}, B: }":                 "the score of A/x",
		criteria + "options: {A: {x: true}, B: }":                 "'true' is not a number",
		criteria + "options: [" + strings.Repeat("a,", 201) + "]": "at most 200 options",
	} {
		if _, _, err := Read("x", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const storedDecision = `{"id": "dec-00ff", "question": "Which?", "options": ["A", "B"], "created_at": "2026-03-01T12:00:00+02:00",
	"criteria": [{"name": "x", "weight": 0.30000000000000004}, {"name": "y", "weight": 0.7, "higher_is_better": false}],
	"scores": {"A": {"x": {"score": 3.0, "rationale": "because"}}}, "analyzed": true}`

func TestReadStore(t *testing.T) {
	second := strings.Replace(storedDecision, "dec-00ff", "dec-0001", 1)
	all, err := ReadStore([]byte("\ufeff" + `{"decisions": {"dec-00ff": ` + storedDecision + `, "dec-0001": ` + second + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	d := all[0]
	got := fmt.Sprint(d.ID, " ", all[1].ID, " ", d.Criteria, " ", d.UpdatedAt, " ", d.Analyzed, d.SchemaVersion)
	if want := "dec-00ff dec-0001 [{x 0.30000000000000004 true} {y 0.7 false}] 2026-03-01T10:00:00+00:00 false 1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestReadStoreRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 2`, `"version": 3`, "version 3"},
		{`2`, strings.Repeat("[", 2_000_000), "max depth"},
		{`"decisions"`, `"tasks"`, "not a store"},
		{`}}}`, `}`, "not valid JSON"},
		{`"id": "dec-00ff",`, ``, "its id"},
		{`"question": "Which?",`, ``, "question must not be blank"},
		{`"scores"`, `"points"`, `no "scores"`},
		{`"weight": 0.7,`, ``, "'y' has no weight"},
		{`0.7`, `7`, "must sum to 1"},
		{`0.7`, `"0.7"`, "criteria.weight cannot be this string"},
		{`"score": 3.0,`, ``, "A/x has no score"},
		{`3.0`, `30`, "from 0 to 10"},
		{`"A": {`, `"C": {`, "Unknown option 'C'"},
		{`"analyzed": true`, `"schema_version": 2`, "schema_version 2"},
		{`2026-03-01T`, `March `, "is not a time"},
	} {
		text := strings.Replace(`{"version": 2, "decisions": {"dec-00ff": `+storedDecision+`}}`, c[0], c[1], 1)
		if _, err := ReadStore([]byte(text)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s as %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Which?\n#,c,weight,better,A,B\n1,x,1,up,1,2\n2,y,2,down,3,4\nTotal,3\n")
	f.Add("option;x;y\nA;1;2\nB;3,5;4\nweight;1;2\n")
	f.Add("criteria: [{name: x, weight: 1}, y: 2]\noptions: {A: &a {x: 1, y: {score: 2}}, B: {<<: *a}}\n")
	f.Add(`{"decisions": {"a": ` + storedDecision + `}}`)
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := ReadStore([]byte(text))
		if d, _, err := Read("x", []byte(text)); err == nil {
			all = append(all, d)
		}
		for _, d := range all {
			if err := d.Check(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
