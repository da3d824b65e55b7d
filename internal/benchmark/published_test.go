package benchmark

import (
	"fmt"
	"strings"
	"testing"
)

const (
	squadID  = "57000000000000000000000a"
	squad2ID = "5a000000000000000000000b"
	turkID   = "3AAAAAAAAAAAAAAAAAAAAAAAAAAAA1-1"

	piqaLine   = `{"goal":"Dry a sock","sol1":"hang it ","sol2":"soak it"}` + "\n"
	socialLine = `{"context":"Ann won.","question":"How is Ann?","answerA":"sad","answerB":"cold","answerC":"glad"}` + "\n"
	winoLine   = `{"qID":"` + turkID + `","sentence":"Ann beat Bo, so _ won.","option1":"Ann","option2":"Bo","answer":"1"}` + "\n"
	probeLines = `{"id":"challenge300-v-1","question":"Why?","category":"cause"}
{"id":"challenge300-v-2","question":"How?","category":"means"}`
	outputs = "id\tquestion\tcategory\tBig\tSmall\tOther\tCredits->\tcredit-Big\tcredit-Small\n" +
		"\"challenge300-v-1\"\tWhy?\tcause\t\"wind\"\train\tsnow\t\t1\t0.5\n" +
		"challenge300-v-2\tHow?\tmeans\tfast\tslow\tso\t\t0\t0\n"
	qaps = "document_id,set,question,answer1,answer2\nd1,train,Who?,Ann,She\nd2,valid,When?,1999,1999\n"
)

// examLine writes a question whose labels are the characters of labels.
func examLine(id, labels, options, rest, questionRest string) string {
	var choices []string
	for i, option := range words(options) {
		choices = append(choices, fmt.Sprintf(`{"label":"%c","text":%q}`, labels[i], option))
	}
	return fmt.Sprintf(`{"id":%q%s,"question":{"stem":"When?"%s,"choices":[%s]}}`+"\n", id, rest, questionRest, strings.Join(choices, ","))
}

func squadFile(questions ...string) string {
	return `{"version":"1","data":[{"title":"Owls","paragraphs":[{"context":"At night.","qas":[` + strings.Join(questions, ",") + `]}]}]}`
}

func raceFile(id, key string) string {
	return `{"id":"` + id + `.txt","article":"Owls hunt.","questions":["Owls _ ."],"options":[["a","b","c","d"]],"answers":["` + key + `"]}`
}

func raceSample(id, level string, key int) sample {
	return sample{id: id, question: "Owls _ .", context: "Owls hunt.", options: words("a b c d"), key: &key, category: level}
}

func TestMultipleChoiceAsPublished(t *testing.T) {
	concept := map[string]string{"question_concept": "owl"}
	sock := sample{id: "1", question: "Dry a sock", options: []string{"hang it", "soak it"}}
	labelledSock := sock
	labelledSock.key = new(0)
	for name, r := range map[string]reading{
		"CommonsenseQA grades a repeated option by its place": {
			files{"dev.jsonl.gz": examLine("f0", "ABCDE", "a b c b e", `,"answerKey":"D"`, `,"question_concept":"owl"`)},
			"dev.jsonl.gz", CommonsenseQA, "",
			[]sample{{id: "f0", question: "When?", options: words("a b c b e"), key: new(3), extra: concept}},
		},
		"CommonsenseQA's test split": {
			files{"test.jsonl": examLine("f0", "ABCDE", "a b c d e", "", `,"question_concept":"owl"`)},
			"test.jsonl", CommonsenseQA, "",
			[]sample{{id: "f0", question: "When?", options: words("a b c d e"), extra: concept}},
		},
		"ARC's keys are labels": {
			files{"ARC-Easy-Dev.jsonl": examLine("Mercury_1", "1234", "4 3 2 1", `,"answerKey":"1"`, "") + examLine("MCAS_2", "ABC", "a b c", `,"answerKey":"C"`, "")},
			"ARC-Easy-Dev.jsonl", ARC, "",
			[]sample{
				{id: "Mercury_1", question: "When?", options: words("4 3 2 1"), key: new(0), category: "Easy"},
				{id: "MCAS_2", question: "When?", options: words("a b c"), key: new(2), category: "Easy"},
			},
		},
		"OpenBookQA's fact is not given": {
			files{"dev.jsonl": examLine("9-123", "ABCD", "a b c d", `,"answerKey":"B","fact1":"Owls hunt.","clarity":"2"`, "")},
			"dev.jsonl", OpenBookQA, "",
			[]sample{{id: "9-123", question: "When?", options: words("a b c d"), key: new(1), fact: "Owls hunt."}},
		},
		"one's own in that layout, with an id twice": {
			files{"arc-easy.jsonl": strings.Repeat(examLine("7-1", "ABCD", "a b c d", `,"answerKey":"B"`, ""), 2)},
			"arc-easy.jsonl", "", "",
			[]sample{
				{id: "7-1", question: "When?", options: words("a b c d"), key: new(1)},
				{id: "7-1#2", question: "When?", options: words("a b c d"), key: new(1)},
			},
		},
		"PIQA":                    {files{"valid.jsonl": piqaLine, "valid-labels.lst.gz": "0\n"}, "valid.jsonl", PIQA, "from valid-labels.lst.gz", []sample{labelledSock}},
		"PIQA without its labels": {files{"valid.jsonl": piqaLine}, "valid.jsonl", PIQA, "would be in valid-labels.lst", []sample{sock}},
		"aNLI": {
			files{"dev.jsonl.gz": `{"story_id":"s","obs1":"Dry.","obs2":"Wet.","hyp1":"Sun.","hyp2":"Rain."}`, "dev-labels.lst": "\ufeff2\r\n\r\n"},
			"dev.jsonl.gz", ANLI, anliQuestion,
			[]sample{{
				id: "s", question: anliQuestion, context: "Beginning: Dry. Ending: Wet.", options: words("Sun. Rain."), key: new(1),
				extra: map[string]string{"obs1": "Dry.", "obs2": "Wet."},
			}},
		},
		"SocialIQA": {
			files{"dev.jsonl": socialLine, "dev-labels.lst": "3"},
			"dev.jsonl", SocialIQA, "",
			[]sample{{id: "1", question: "How is Ann?", context: "Ann won.", options: words("sad cold glad"), key: new(2)}},
		},
		"WinoGrande": {
			files{"dev.jsonl": winoLine},
			"dev.jsonl", WinoGrande, "",
			[]sample{{id: turkID, question: "Ann beat Bo, so _ won.", options: words("Ann Bo"), key: new(0)}},
		},
		"BoolQ": {
			files{"dev.jsonl": `{"question":"do owls sing","title":"Owl","passage":"They hoot.","answer":false}`},
			"dev.jsonl", BoolQ, "",
			[]sample{{id: "1", question: "do owls sing?", context: "They hoot.", options: words("yes no"), key: new(1), extra: map[string]string{"title": "Owl"}}},
		},
	} {
		t.Run(name, r.test)
	}
}

func TestSQuADAsPublished(t *testing.T) {
	const answers = `,"question":"When?","answers":[{"text":"night","answer_start":3},{"text":"At night"},{"text":"night"}]}`
	title := map[string]string{"title": "Owls"}
	when := func(id, category string) sample {
		return sample{id: id, question: "When?", context: "At night.", answers: []string{"night", "At night"}, category: category, extra: title}
	}
	first := `{"id":"` + squadID + `"` + answers
	for name, r := range map[string]reading{
		"1.1":       {files{"dev.json.gz": squadFile(first)}, "dev.json.gz", SQuAD, "", []sample{when(squadID, "")}},
		"XQuAD":     {files{"xquad.en.json": "{\n" + squadFile(first)[1:]}, "xquad.en.json", XQuAD, "", []sample{when(squadID, "")}},
		"one's own": {files{"squad.json": squadFile(`{"id":7` + answers)}, "squad.json", "", "", []sample{when("7", "")}},
		"2.0": {
			files{"dev.json": squadFile(first, `{"id":"`+squad2ID+`","question":"Why?","is_impossible":true,"answers":[],"plausible_answers":[{"text":"At"}]}`)},
			"dev.json", SQuAD2, "",
			[]sample{when(squadID, "answerable"), {id: squad2ID, question: "Why?", context: "At night.", unanswerable: true, category: "unanswerable", extra: title}},
		},
		"hidden answers": {
			files{"test.json": squadFile(`{"id":"` + squadID + `","question":"Why?","answers":[]}`)},
			"test.json", SQuAD, "",
			[]sample{{id: squadID, question: "Why?", context: "At night.", extra: title}},
		},
	} {
		t.Run(name, r.test)
	}
}

func TestRACEAsPublished(t *testing.T) {
	race := files{
		"RACE/dev/high/1.txt":   raceFile("high1", "B"),
		"RACE/dev/middle/2.txt": raceFile("middle2", "A"),
		"RACE/test/high/3.txt":  raceFile("high3", "D"),
		"RACE/README.txt":       "Exams.",
	}
	archive := files{"RACE.tar.gz": race.tar(t)}
	dev, test := []sample{raceSample("high1-1", "high", 1), raceSample("middle2-1", "middle", 0)}, []sample{raceSample("high3-1", "high", 3)}
	for name, r := range map[string]reading{
		"archive":         {archive, "RACE.tar.gz", RACE, "the dev split", dev},
		"archive's split": {archive, "RACE.tar.gz:test", RACE, "the test split", test},
		"folder":          {race, "RACE", RACE, "the dev split", dev},
		"split's folder":  {race, "RACE/test", RACE, "", test},
		"level's folder":  {race, "RACE/dev/high", RACE, "", dev[:1]},
		"one passage":     {race, "RACE/dev/high/1.txt", RACE, "", dev[:1]},
	} {
		t.Run(name, r.test)
	}

	race["RACE.tar"] = race.tar(t)
	race.write(t)
	if packed, unpacked := mustLoad(t, "RACE.tar").Digest, mustLoad(t, "RACE").Digest; packed != unpacked {
		t.Errorf("the archive's digest is %s, and the folder's %s", packed, unpacked)
	}
	mustFail(t, "RACE:train", "no train split: end the path with a colon and one of dev, test")
}

func TestMCTestAsPublished(t *testing.T) {
	line := "mc160.dev.0\tAuthor: 1\t\"Hoot,\\newline\\tabsaid the owl." + strings.Repeat("\tone: Who: it?\ta\tb\tc\td\tmultiple: Why?\ta\tb\tc\td", 2) + "\r\n"
	var want []sample
	for i, key := range []int{3, 0, 1, 2} {
		want = append(want, sample{
			id: fmt.Sprint("mc160.dev.0-", i+1), context: "\"Hoot,\n\tsaid the owl.", options: words("a b c d"), key: &key,
			question: []string{"Who: it?", "Why?"}[i%2], category: []string{"one", "multiple"}[i%2],
		})
	}
	reading{files{"mc160.dev.tsv.gz": line, "mc160.dev.ans": "D\tA\tB\tC\r\n"}, "mc160.dev.tsv.gz", MCTest, "", want}.test(t)
}

func TestOpenAnswersAsPublished(t *testing.T) {
	const summaries = "document_id,set,summary\nd1,train,\" Ann left.\"\nd2,valid,It was 1999.\n"
	probes := []sample{
		{id: "challenge300-v-1", question: "Why?", category: "cause", answers: words("wind")},
		{id: "challenge300-v-2", question: "How?", category: "means"},
	}
	for name, r := range map[string]reading{
		"NarrativeQA's repository": {
			files{"qaps.csv": qaps, "third_party/wikipedia/summaries.csv": summaries},
			"qaps.csv", NarrativeQA, "summaries",
			[]sample{{id: "1", question: "When?", context: "It was 1999.", answers: words("1999"), extra: map[string]string{"document_id": "d2"}}},
		},
		"NarrativeQA's training split": {
			files{"qaps.csv.gz": qaps, "summaries.csv.gz": summaries},
			"qaps.csv.gz:train", NarrativeQA, "train split",
			[]sample{{id: "1", question: "Who?", context: "Ann left.", answers: words("Ann She"), extra: map[string]string{"document_id": "d1"}}},
		},
		"passages with questions": {
			files{"a.jsonl": `{"context":"Ann left.","qas":[{"question":"Who?","answer":"Ann"}]}`},
			"a.jsonl", "", "",
			[]sample{{id: "1", question: "Who?", context: "Ann left.", answers: words("Ann")}},
		},
		"Challenge300":           {files{"probes.jsonl": probeLines, outputsFile + ".gz": outputs}, "probes.jsonl", Challenge300, "a proxy", probes},
		"Challenge300's outputs": {files{"graded.tsv": outputs}, "graded.tsv", Challenge300, "no such answer: 1", probes},
		"Challenge300 alone": {
			files{"probes.jsonl": probeLines},
			"probes.jsonl", Challenge300, "Put " + outputsFile,
			[]sample{{id: "challenge300-v-1", question: "Why?", category: "cause"}, probes[1]},
		},
	} {
		t.Run(name, r.test)
	}
}
