package benchmark

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lory-qa/lory/internal/dataset"
)

// Each table has some benchmark's fields, or nearly.
func TestOwnTablesAreLeftToTheTableReader(t *testing.T) {
	for name, content := range (files{
		"plain.jsonl":      `{"id":"1","question":"When?"}`,
		"choices.jsonl":    `{"question":"When?","choices":["noon","night"],"answerKey":"B"}`,
		"lettered.jsonl":   `{"question":"When?","choices":{"A":"noon","B":"night"},"answerKey":"B"}`,
		"passages.csv":     "question,passage,answer\nwho hunts,Owls hunt.,Owls\n",
		"unanswered.csv":   "question,passage\nwho hunts,Owls hunt.\nwho sings,\n",
		"booleans.jsonl":   `{"question":"Do owls hunt?","passage":"They do.","answer":true}`,
		"mixed.csv":        "question,passage,answer\ndo owls hunt,They do.,true\ndo they hoot or sing,They hoot.,hoot\n",
		"gaps.csv":         "sentence,option1,option2,answer\nTwo is _ .,2,1,1\n",
		"three.csv":        "qID,sentence,option1,option2,option3,answer\n" + turkID + ",Owls _ .,sing,bark,hoot,2\n",
		"quiz.csv":         "context,question,answerA,answerB,answerC,correct\nAnn won.,How is Ann?,sad,cold,glad,C\n",
		"zero.csv":         "context,question,answerA,answerB,answerC,label\nAnn won.,How is Ann?,glad,cold,sad,0\n",
		"answers.jsonl":    `{"context":"At night.","question":"When?","answers":["night"]}`,
		"wrapped.json":     `{"data":[{"question":"When?","answer":"night"}]}`,
		"categories.csv":   "id,question,category,answer\n1,When?,time,night\n",
		"articles.jsonl":   `{"example_id":"1","article":"Owls hunt.","question":"Who?","options":["owls","cats"],"answer":"owls"}`,
		"documents.jsonl":  `{"document":"Owls hunt.","question":"Who?","answers":["Owls"]}`,
		"late-field.jsonl": piqaLine + `{"goal":"Wet it","sol1":"a","sol2":"b","sol3":"c"}`,
		"empty.csv":        "",
	}) {
		t.Run(name, func(t *testing.T) {
			files{name: content}.write(t)
			got, err := Load(t.Context(), name, dataset.Layout{}, nil)
			want, wantErr := dataset.ReadSet(name, strings.NewReader(content), dataset.Layout{})
			if diff := cmp.Diff(want, got); diff != "" || !strings.HasPrefix(fmt.Sprint(err), fmt.Sprint(wantErr)) {
				t.Errorf("got error %v, want %v\n%s", err, wantErr, diff)
			}
		})
	}
}

func TestAFieldTooManyIsPointedOut(t *testing.T) {
	more := func(line string) string { return strings.Replace(line, "{", `{"fold":1,`, 1) }
	files{"piqa.jsonl": more(piqaLine), "boolq.jsonl": more(`{"question":"do owls hunt","passage":"They do.","answer":true}`)}.write(t)
	mustFail(t, "piqa.jsonl", `This looks like piqa, but line 1 has the field "fold"`)
	set := mustLoad(t, "boolq.jsonl")
	if set.Benchmark != "" || set.Items[0].Key == nil || !strings.Contains(strings.Join(set.Notes, "\n"), "This looks like boolq") {
		t.Errorf("got %+v", set)
	}
}

func TestAnIndexColumnIsNoField(t *testing.T) {
	files{"a.csv": ",question,passage,answer\n0,do owls hunt,They do.,True\n"}.write(t)
	if got := mustLoad(t, "a.csv").Benchmark; got != BoolQ {
		t.Errorf("named %q", got)
	}
}

func TestMCTestSavedWithQuotes(t *testing.T) {
	line := func(id, story string) string {
		return id + "\tAuthor\t" + story + strings.Repeat("\tone: Who?\ta\tb\tc\td", 4) + "\n"
	}
	const quoted = `"Ann said ""hi""."`
	files{"a": line("mc500.dev.0", `Ann said "hi".`), "b": line("mc500.dev.0", quoted), "c": line(`"mc500.dev.0"`, quoted)}.write(t)
	for _, name := range words("a b c") {
		if r := mustLoad(t, name).Items[0].Record; r.ID != "mc500.dev.0-1" || r.Context != `Ann said "hi".` {
			t.Errorf("%s gives %+v", name, r)
		}
	}
}

func TestCopyOfNarrativeQAIsKnownByItsFolder(t *testing.T) {
	files{"NarrativeQA/a.jsonl": `{"context":"Ann left.","qas":[{"question":"Who?","answer":"Ann"}]}`}.write(t)
	t.Chdir("NarrativeQA")
	if got := mustLoad(t, "a.jsonl").Benchmark; got != NarrativeQA {
		t.Errorf("named %q", got)
	}
}

func TestLayoutOverridesTheFormat(t *testing.T) {
	files{"piqa.jsonl": piqaLine}.write(t)
	var layout dataset.Layout
	check(t, layout.SetColumn("question=goal"), layout.SetColumn("answer=sol2"))
	set, err := Load(t.Context(), "piqa.jsonl", layout, nil)
	check(t, err)
	if set.Benchmark != "" || set.Items[0].Record.Answer != "soak it" {
		t.Errorf("got %+v", set)
	}
	if _, err := Load(t.Context(), "piqa", layout, nil); err == nil || !strings.Contains(err.Error(), "no columns") {
		t.Errorf("a name with a layout gave error %v", err)
	}
}

func TestDigestCoversTheKeys(t *testing.T) {
	files{"dev.jsonl": piqaLine, "dev-labels.lst": "1\n"}.write(t)
	if got, want := mustLoad(t, "dev.jsonl").Digest, fmt.Sprintf("%x", sha256.Sum256([]byte(piqaLine+"1\n"))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	serve(t, nil)
	arc := examLine("Mercury_1", "AB", "a b", `,"answerKey":"A"`, "")
	archive := files{"dev/high/1.txt": raceFile("high1", "A")}.tar(t)
	for _, tt := range []struct {
		files      files
		load, want string
	}{
		{files{"a": arc + examLine("x", "AB", "a b", `,"answerKey":"C"`, "")}, "a", `a: line 2: the key "C" is not among`},
		{files{"a": arc + `{"question":"When?"}`}, "a", "a: line 2: question: unexpected string"},
		{files{"a": arc + `{"question":{"stem":"When?"}}`}, "a", "a: line 2: choices: there are none"},
		{files{"a": arc + arc[:30]}, "a", "a: line 2: invalid JSON"},
		{files{"a": arc}, "a:test", "a is not divided into splits"},
		{files{"a": `{"question":"When?"}`}, "a:test", "a is not divided into splits"},
		{files{"a": `{"question":"When?","choices":{"text":["a","b"],"label":["A"]}}`}, "a", "2 texts have 1 labels"},
		{files{"a": piqaLine + `{"goal":"Wet it","sol1":"a"}`}, "a", "a: line 2: sol2: is missing"},
		{files{"a": piqaLine, "a-labels.lst": "0\n1\n"}, "a", "a-labels.lst has 2 keys, but a has 1 questions"},
		{files{"a": socialLine + socialLine, "a-labels.lst": "1\n"}, "a", "has 1 keys, but a has 2"},
		{files{"a": piqaLine, "a-labels.lst": "\n2\n"}, "a", `a-labels.lst: line 2: the key "2"`},
		{files{"a": winoLine + strings.Replace(winoLine, "_", "she", 1)}, "a", "a: line 2: sentence: has no _"},
		{files{"a": "mc500.dev.0\tAuthor\tStory"}, "a", "a: line 1: 3 fields"},
		{files{"a": "mc500.dev.0" + strings.Repeat("\tx", mcFields-1)}, "a", "a: line 1: question 1 starts with neither"},
		{files{"a.csv": qaps}, "a.csv", "need summaries.csv"},
		{files{"a.csv": qaps, "summaries.csv": "document_id,summary\nd1,Ann left.\n"}, "a.csv", "line 3: document d2 has no summary"},
		{files{"a": probeLines, outputsFile: "id\tquestion\tcategory\n1\tWhy?\tcause\n"}, "a", "does not have Challenge300's ids"},
		{files{"a.tsv": strings.Replace(outputs, "0.5", "half", 1)}, "a.tsv", `line 2: credit-small: "half" is not a number`},
		{files{"a": `{"data":[{"paragraphs":[{"qas":[{"id":"q","question":"Why?"}]}]}]}`}, "a", `question "q" has no context`},
		{files{"a/high/1.txt": raceFile("high1", "E")}, "a", `high/1.txt: question 1: the key "E"`},
		{files{"a.tar": archive[:600]}, "a.tar", "the archive is damaged"},
		{files{"a/dev.jsonl": arc}, "a", "name one file"},
		{files{}, "arc", "arc is neither a file nor a known set: the names are anli, arc-challenge, arc-easy"},
		{files{}, "squad:test", "squad has no test split"},
	} {
		t.Run(tt.want, func(t *testing.T) {
			tt.files.write(t)
			mustFail(t, tt.load, tt.want)
		})
	}
}
