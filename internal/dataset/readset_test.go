package dataset

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/lory-qa/lory/qa"
)

// layoutOf reads flags such as "question=Prompt" and "from-0".
func layoutOf(t *testing.T, flags ...string) (layout Layout) {
	t.Helper()
	for _, flag := range flags {
		if flag == "no-header" {
			layout.NoHeader = true
		} else if !strings.Contains(flag, "=") {
			layout.Key = KeyStyle(flag)
		} else if err := layout.SetColumn(flag); err != nil {
			t.Fatal(err)
		}
	}
	return layout
}

func readSet(t *testing.T, text string, flags ...string) *Set {
	t.Helper()
	set, err := ReadSet("in.csv", strings.NewReader(text), layoutOf(t, flags...))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return set
}

// keysOf lists each item's key, after checking that its answers agree.
func keysOf(t *testing.T, set *Set) (keys []int) {
	t.Helper()
	for _, item := range set.Items {
		if item.Key == nil || item.Record.Options[*item.Key] != item.Record.Answer || !slices.Equal(item.Answers, []string{item.Record.Answer}) {
			t.Fatalf("the key and answers of %+v differ", item)
		}
		keys = append(keys, *item.Key)
	}
	return keys
}

func TestShapesOfOneQuestion(t *testing.T) {
	want := qa.Values{Question: "Which?", Options: []string{"vitamin (A)", "salt; pepper", "(B) only"}, Answer: "salt; pepper"}
	const cells, list = "Which?,vitamin (A),salt; pepper,(B) only,", `["vitamin (A)","salt; pepper","(B) only"]`
	for _, c := range [][]string{
		{"Question,A,B,C,Answer\n" + cells + "b"},
		{"QUESTION TEXT,choice_a,choice_b,choice_c,Correct answer\n" + cells + "Salt;  Pepper"},
		{"Quiz,3,of,this,year\nquestion,A,B,C,key\n" + cells + "B"},
		{"prompt,Option 1,Option 2,Option 3,key\n" + cells + "option2"},
		{"stem,Option,Option,Option,correct\n" + cells + "B) salt; pepper"},
		{"q,1,2,3,label\n" + cells + "2"},
		{"sentence,option1,option2,option3,answer\n" + cells + "2.0", "from-1"},
		{"Frage,x,y,z,Lösung\n" + cells + "1", "question=frage", "options=x,y", "options=z", "answer=Lösung", "from-0"},
		{"question,answerC,answerA,answerB,correct\nWhich?,(B) only,vitamin (A),salt; pepper,(B)"},
		{"question,A,B,C,D,answer\nWhich?,vitamin (A),,salt; pepper,(B) only,C"},
		{"question,options,answer\nWhich?,(A) vitamin (A) (B) salt; pepper (C) (B) only,B"},
		{"question,options,answer\nWhich?,vitamin (A) | salt; pepper | (B) only,B"},
		{"question,choices,answer\nWhich?,\"['vitamin (A)', 'salt; pepper', '(B) only']\",B"},
		{"question,choices,answerKey\nWhich?,\"{'text': array(['vitamin (A)', 'salt; pepper',\n  '(B) only'], dtype=object), 'label': array(['A', 'B', 'C'], dtype='<U1')}\",B"},
		{"question,choices,answer\nWhich?,\"['vitamin (A)' 'salt; pepper'\n '(B) only']\",B"},
		{"question,answerKey\nWhich? (A) vitamin (A) (B) salt; pepper (C) (B) only,B"},
		{cells + "B", "no-header", "question=1", "options=2,3,4", "answer=5"},
		{"question\tchoices\tanswer\nWhich?\t" + list + "\tB"},
		{`{"question":"Which?","options":` + list + `,"answer":"salt; pepper","label":"other"}`},
		{`{"question":"Which?","choices":{"text":` + list + `,"label":["1","2","3"]},"answerKey":"2"}`},
		{`{"question":"Which?","options":{"F":"vitamin (A)","G":"salt; pepper","H":"(B) only"},"answer":"G"}`},
		{`{"Question":"Which?","choices":[{"label":0,"text":"vitamin (A)"},{"label":1,"text":"salt; pepper"},{"label":2,"text":"(B) only"}],"key":1}`},
		{`{"question":"Which?","mcoptions":"(A) vitamin (A) (B) salt; pepper (C) (B) only","answer":"salt; pepper"}`},
	} {
		set := readSet(t, c[0], c[1:]...)
		if got := set.Items[0].Record; !cmp.Equal(got.Values, want) || got.ID != "row-1" || keysOf(t, set)[0] != 1 {
			t.Errorf("%q gives %+v", c, got)
		}
	}
}

func TestKeysAreReadFromTheWholeColumn(t *testing.T) {
	const five = "question,A,B,C,D,E,answer\n"
	for _, c := range []struct {
		text string
		want []int
	}{
		{five + "q,v,w,x,y,z,2\nq,v,w,x,y,z,5", []int{1, 4}},
		{five + "q,v,w,x,y,z,2\nq,v,w,x,y,z,0", []int{2, 0}},
		{five + "q,2,3,4,5,6,2\nq,2,3,4,5,6,6", []int{0, 4}},
		{five + "q,B,A,O,x,y,A\nq,v,w,x,y,z,B", []int{0, 1}},
		{five + "q,B,A,O,x,y,A\nq,B,A,O,x,y,O", []int{1, 2}},
		{five + "q,us,US,x,y,z,US", []int{1}},
		{five + "q,tea,Cafe\u0301,x,y,z,café", []int{1}},
		// The labels 1 to 5, with the key 5: as options, as their labels, and as classes.
		{five + "q,1,2,3,4,5,5", []int{4}},
		{"question,options,answer\nq,(1) 5 (2) 4 (3) 3 (4) 2 (5) 1,5\nq,(1) v (2) w (3) x (4) y (5) z,2", []int{4, 1}},
		{"text,label\nt,5\nt,1\nt,4\nt,2\nt,3", []int{4, 0, 3, 1, 2}},
	} {
		if got := keysOf(t, readSet(t, c.text)); !slices.Equal(got, c.want) {
			t.Errorf("%q has the keys %v, want %v", c.text, got, c.want)
		}
	}
}

func TestSetsThatAreRefused(t *testing.T) {
	const three = "question,A,B,C,answer\n"
	for _, c := range [][]string{
		{three + "q,x,y,z,2\nq,x,y,z,1", `line 2: which option does the answer "2" name?`},
		{three + "q,2,1,3,3\nq,2,1,3,2", `line 3: which option does the answer "2" name?`},
		{three + "q,B,A,C,A", "--key letter"},
		{three + "q,x,y,z,0\nq,x,y,z,1\nq,x,y,z,3", "--key from-0"},
		{three + "q,x,y,z,A\n\nq,x,y,z,B\nq,x,y,z,D", `line 5: answer: "D" names none of the options`},
		{three + "q,x,y,z,A) y", "names none"},
		{three + "q,x,,z,B", "names none"},
		{three + "q,x,y,z,A", "read as an option's text", "text"},
		{three + "q,x,y,z,A\nq,x,y,z,", "line 3: has no answer, but line 2 has"},
		{three + "q,x,y,z,A\n,x,y,z,A", "line 3: question"},
		{"question,Antwort A,Antwort B,key\nq,x,y,A\nq,x,y,B\nq,x,y,B", "each answer is a letter"},
		{"question,answer\nq,\"['x', 'y']\"", "each answer is a list"},
		{"question,options\nq,\"['x',\n'y\"", "options: needs a list"},
		{`{"question":{"0":"q"},"answer":{"0":"a"}}`, `orient="records"`},
		{"Fine.\t1\nDull.\t0", "add --no-header"},
		{"Fine.\t1\nDull.\t0", "add --no-header", "text=1"},
		{"{\"question\":\"q\"}\nFine.", "line 2: this is plain text"},
		{"question,text,other,label\nq,t,h,yes", "share a slot", "hypothesis=other"},
		{three, "has no records"},
		{"id,question\n7,q\n7,r", `line 3: id: "7" is also that of line 2`},
		{"question,answer,key\nq,a,b", `which column is the answer: "answer" or "key"?`},
		{"question,answer,answer\nq,a,b", `"answer" or "answer~2"`},
		{"question,options,A,B\nq,x|y,x,y", `--column "options=A,B"`},
		{"question,A,B,distractor1\nq,x,y,z", "both give options"},
		{"question,distractor1\nq,z", "line 2: distractors need one right answer"},
		{"question,options\nq,x or y", "line 2: options: needs a list"},
		{"Frage,Antwort\nq,a", `which column holds the question or text? The columns are "Frage", "Antwort"`},
		{"tweet,kind\nFine.,praise\nWhy?,question\nNo.,blame", `The columns are "tweet", "kind"`},
		{"question\nq", `no such column, only "question"`, "context=body"},
		{"question\nq", "given for both", "question=question", "context=question"},
		{`{"Frage":"q"}`, "line 1: which column holds"},
		{`{"input":"q","target":"a"}`, "--column question=input"},
		{"{\"question\":\"q\",\"choices\":[\"x\",\"y\"],\"label\":1}\n{\"label\":0,", "line 2: invalid JSON"},
		{"{\"prompt\":\"q\",\"answer\":\"caf\xe9\"}", "line 1: answer: invalid UTF-8"},
		{`{"question":"q","options":["x","y"],"answer":["x","y"]}`, "only one option can be right"},
	} {
		if _, err := ReadSet("in.csv", strings.NewReader(c[0]), layoutOf(t, c[2:]...)); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q gives %v, want %s", c[0], err, c[1])
		}
	}
}

func TestSetKeepsWhatTheTableSays(t *testing.T) {
	const text = "Owls\nqid,Passage,Question,Answers,Topic,Author\n" +
		"a,Owls hunt at night.,When?,\"['night', 'at night']\",birds,Ann\n" +
		",Tea is a drink.,Who won?,[],,\n"
	set := readSet(t, text)
	first, second := set.Items[0], set.Items[1]
	if r := first.Record; r.ID != "a" || r.Context != "Owls hunt at night." || r.Answer != "night" || string(r.Extra["Author"]) != `"Ann"` ||
		first.Category != "birds" || !slices.Equal(first.Answers, []string{"night", "at night"}) {
		t.Errorf("the first item is %+v", first)
	}
	if second.Record.ID != "row-2" || !second.Unanswerable || len(second.Answers) > 0 {
		t.Errorf("the second item is %+v", second)
	}
	notes := []string{
		"the header is line 2; what is above it is not read",
		`columns: id = "qid"; question = "Question"; answer = "Answers"; context = "Passage"; category = "Topic"; passed through: "Author"`,
	}
	if !slices.Equal(set.Notes, notes) || set.Digest != fmt.Sprintf("%x", sha256.Sum256([]byte(text))) {
		t.Errorf("the notes are %q, and the digest %s", set.Notes, set.Digest)
	}
}

func TestDistractorsAreShuffledByTheirRow(t *testing.T) {
	var rows []string
	for i := range 300 {
		rows = append(rows, fmt.Sprintf("q%d,1,2,3\n", i))
	}
	const header = "question,correct_answer,distractor1,Wrong answer 2\n"
	set := readSet(t, header+strings.Join(rows, ""))
	keys, counts := keysOf(t, set), make([]int, 3)
	for i, key := range keys {
		if counts[key]++; set.Items[i].Record.Answer != "1" {
			t.Fatalf("item %d is %+v", i, set.Items[i])
		}
	}
	slices.Reverse(rows)
	reversed := keysOf(t, readSet(t, header+strings.Join(rows, "")))
	if slices.Reverse(reversed); slices.Min(counts) < 70 || !slices.Equal(keys, reversed) {
		t.Errorf("the answer's places number %v, or depend on the order of rows", counts)
	}
}

func TestLabelledTexts(t *testing.T) {
	type row struct {
		Sentence string `parquet:"sentence"`
		Label    int    `parquet:"label"`
	}
	var glue strings.Builder
	names := parquet.KeyValueMetadata("huggingface", `{"info":{"features":{"label":{"names":["poor","fair","good"]}}}}`)
	if err := parquet.Write(&glue, []row{{"Fine.", 2}, {"Dull.", 0}}, names); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		text          string
		flags, labels []string
		keys          []int
	}{
		{glue.String(), nil, []string{"poor", "fair", "good"}, []int{2, 0}},
		{"text,category\nFine.,sport\nt,\"arts, crafts\"\nt,Sport", nil, []string{"arts, crafts", "sport"}, []int{1, 0, 1}},
		{"text,label\nFine.,GOOD.\nt,good\nt,ｇｏｏｄ\nt,good\nt,bad", nil, []string{"bad", "good"}, []int{1, 1, 1, 1, 0}},
		{"Fine.\t1\nDull.\t0", []string{"no-header", "text=1", "label=2"}, []string{"0", "1"}, []int{1, 0}},
		{"body,stars\nFine.,10\nt,9", []string{"text=body", "label=stars"}, []string{"9", "10"}, []int{1, 0}},
	} {
		set := readSet(t, c.text, c.flags...)
		r := set.Items[0].Record
		if r.Classify == nil || r.Context != "Fine." || !slices.Equal(r.Options, c.labels) || !slices.Equal(keysOf(t, set), c.keys) {
			t.Errorf("%.40q gives %+v", c.text, set.Items)
		}
	}
}

func TestOutputReadsBack(t *testing.T) {
	set := readSet(t, `{"id":1,"question":"1+1?","options":["2","3","4"],"answer":"4","expected":{"answer":"2"},"choice":2,"confidence":0.5,"key":"A"}
{"id":2,"question":"Who?","context":"Ann Lee won.","answer":"won","expected":{"answer":"Ann"},"stop":"end","answers":["Ann","Ann Lee"]}
{"id":3,"question":"Why?","context":"Ann Lee won.","answer":"won","stop":"end","answers":[]}`)
	items := set.Items
	if r := items[0].Record; *items[0].Key != 0 || r.Answer != "2" || r.Choice != nil || r.Expected.Answer != "" {
		t.Errorf("the first item is %+v", items[0])
	}
	if !slices.Equal(items[1].Answers, []string{"Ann", "Ann Lee"}) || !items[2].Unanswerable || items[2].Record.Answer != "" {
		t.Errorf("the others are %+v", items[1:])
	}
	if item := readSet(t, `{"question":"Why?","answer":"a guess","stop":"end"}`).Items[0]; item.Answers != nil || item.Record.Answer != "" {
		t.Errorf("a model's answer became the key of %+v", item)
	}
}

func TestLabelledPairs(t *testing.T) {
	want := qa.Values{Context: "Owls hunt.", Question: "Birds hunt.", Options: []string{"entailment", "neutral"}, Answer: "entailment"}
	const rows = "Owls hunt.,Birds hunt.,entailment\nt,h,neutral"
	for _, c := range [][]string{
		{"premise,hypothesis,label\n" + rows},
		{"sentence1,sentence2,gold_label\n" + rows},
		{rows, "no-header", "premise=1", "hypothesis=2", "label=3"},
	} {
		if r := readSet(t, c[0], c[1:]...).Items[0].Record; !cmp.Equal(r.Values, want) || r.Classify == nil {
			t.Errorf("%q gives %+v", c, r)
		}
	}
}

func TestSummariesAreNotClasses(t *testing.T) {
	text := "article,target\n"
	for i := range 30 {
		text += fmt.Sprintf("Story %d.,Summary %[1]d.\n", i)
	}
	if _, err := ReadSet("in.csv", strings.NewReader(text), Layout{}); err == nil || !strings.Contains(err.Error(), "not classes") {
		t.Errorf("the error is %v", err)
	}
}

func TestKeysWithoutOptions(t *testing.T) {
	for text, want := range map[string][]int{
		`{"question":"q","answer":false}` + "\n" + `{"question":"r","answer":true}`: {1, 0},
		"question,A,B,answer\nq,,,TRUE\nr,x,y,B\ns,,,FALSE":                         {0, 1, 1},
		"question,key\nWhen? (A) day (B) night,B\nWho? (1) Ann (2) Bo,1":            {1, 0},
	} {
		if got := keysOf(t, readSet(t, text)); !slices.Equal(got, want) {
			t.Errorf("%q has the keys %v, want %v", text, got, want)
		}
	}
	// Options would give these answers away.
	for _, c := range [][]string{{"question,answer\nNot true?,false\nWho?,Ann"}, {"question,answer\nq,true", "text"}} {
		if r := readSet(t, c[0], c[1:]...).Items[0].Record; r.Options != nil {
			t.Errorf("%q gives %+v", c, r)
		}
	}
	const squad = "question,answers\nq,\"{'text': array(['Ann', \"\"Bo's\"\"], dtype=object), 'answer_start': array([ 7, 12], dtype=int32)}\""
	if got := readSet(t, squad).Items[0].Answers; !slices.Equal(got, []string{"Ann", "Bo's"}) {
		t.Errorf("the answers are %q", got)
	}
}

func TestDoubtsAreNoted(t *testing.T) {
	for text, want := range map[string]string{
		"question,A,B,C,answer\nq,x,y,z,A\nr,x,y,NA,B": `line 3: "NA" is read as a text`,
		"question,X1,X2,answer\nq,x,y,2":               "could be the places of options",
	} {
		if notes := readSet(t, text).Notes; !strings.Contains(strings.Join(notes, "\n"), want) {
			t.Errorf("%q has the notes %q", text, notes)
		}
	}
}
