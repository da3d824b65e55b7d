package benchmark

import (
	"os"
	"slices"
	"testing"
)

// The schemas of Hugging Face's files.
type (
	hubChoices struct {
		Text  []string `parquet:"text,list"`
		Label []string `parquet:"label,list"`
	}
	hubARC struct {
		ID       string     `parquet:"id"`
		Question string     `parquet:"question"`
		Choices  hubChoices `parquet:"choices"`
		Key      string     `parquet:"answerKey"`
	}
	hubCommonsenseQA struct {
		hubARC
		Concept string `parquet:"question_concept"`
	}
	hubOpenBookQA struct {
		ID      string     `parquet:"id"`
		Stem    string     `parquet:"question_stem"`
		Choices hubChoices `parquet:"choices"`
		Key     string     `parquet:"answerKey"`
		Fact    string     `parquet:"fact1"`
		Score   float32    `parquet:"humanScore"`
	}
	hubPIQA struct {
		Goal  string `parquet:"goal"`
		Sol1  string `parquet:"sol1"`
		Sol2  string `parquet:"sol2"`
		Label int64  `parquet:"label"`
	}
	hubANLI struct {
		Obs1  string `parquet:"observation_1"`
		Obs2  string `parquet:"observation_2"`
		Hyp1  string `parquet:"hypothesis_1"`
		Hyp2  string `parquet:"hypothesis_2"`
		Label int64  `parquet:"label"`
	}
	hubSocialIQA struct {
		Context  string `parquet:"context"`
		Question string `parquet:"question"`
		A        string `parquet:"answerA"`
		B        string `parquet:"answerB"`
		C        string `parquet:"answerC"`
		Label    string `parquet:"label"`
	}
	hubWinoGrande struct {
		Sentence string `parquet:"sentence"`
		Option1  string `parquet:"option1"`
		Option2  string `parquet:"option2"`
		Answer   string `parquet:"answer"`
	}
	hubBoolQ struct {
		Question string `parquet:"question"`
		Answer   bool   `parquet:"answer"`
		Passage  string `parquet:"passage"`
	}
	hubAnswers struct {
		Text  []string `parquet:"text,list"`
		Start []int32  `parquet:"answer_start,list"`
	}
	hubSQuAD struct {
		ID       string     `parquet:"id"`
		Context  string     `parquet:"context"`
		Question string     `parquet:"question"`
		Answers  hubAnswers `parquet:"answers"`
	}
	hubRACE struct {
		ID       string   `parquet:"example_id"`
		Article  string   `parquet:"article"`
		Answer   string   `parquet:"answer"`
		Question string   `parquet:"question"`
		Options  []string `parquet:"options,list"`
	}
	hubMCTest struct {
		Index    struct{ Story, Question int32 } `parquet:"idx"`
		Story    string                          `parquet:"story"`
		Question string                          `parquet:"question"`
		Options  struct{ A, B, C, D string }     `parquet:"answer_options"`
		Answer   string                          `parquet:"answer"`
		Multiple bool                            `parquet:"question_is_multiple"`
	}
	hubText struct {
		Text   string   `parquet:"text"`
		Tokens []string `parquet:"tokens,list"`
	}
	hubDocument struct {
		ID      string  `parquet:"id"`
		Summary hubText `parquet:"summary"`
		Text    string  `parquet:"text"`
	}
	hubNarrativeQA struct {
		Document hubDocument `parquet:"document"`
		Question hubText     `parquet:"question"`
		Answers  []hubText   `parquet:"answers,list"`
	}
)

var (
	arcRow       = hubARC{"Mercury_1", "When?", hubChoices{words("a b c"), words("1 2 3")}, "2"}
	socialRow    = hubSocialIQA{"Ann won.", "How is Ann?", "sad", "cold", "glad", "3"}
	narrativeRow = hubNarrativeQA{hubDocument{"d1", hubText{Text: " Ann left."}, "A book."}, hubText{Text: "Who?"}, []hubText{{Text: "Ann"}, {Text: "She"}}}
)

func TestHuggingFaceLayouts(t *testing.T) {
	const path = "ARC-Challenge/validation.parquet"
	mctest := hubMCTest{Story: `Hoot.\newline`, Question: "Why?", Options: struct{ A, B, C, D string }{"a", "b", "c", "d"}, Answer: "C", Multiple: true}
	for benchmark, tt := range map[string]struct {
		file string
		want []sample
	}{
		ARC: {parquetOf(t, arcRow), []sample{{id: "Mercury_1", question: "When?", options: words("a b c"), key: new(1), category: "Challenge"}}},
		CommonsenseQA: {
			parquetOf(t, hubCommonsenseQA{hubARC{"f0", "When?", hubChoices{words("a b c d e"), words("A B C D E")}, ""}, "owl"}),
			[]sample{{id: "f0", question: "When?", options: words("a b c d e"), extra: map[string]string{"question_concept": "owl"}}},
		},
		OpenBookQA: {
			parquetOf(t, hubOpenBookQA{"7-980", "When?", hubChoices{words("a b c d"), words("A B C D")}, "D", "Owls hunt.", 0.8}),
			[]sample{{id: "7-980", question: "When?", options: words("a b c d"), key: new(3), fact: "Owls hunt."}},
		},
		PIQA: {
			parquetOf(t, hubPIQA{"Dry", "hang", "soak", 0}, hubPIQA{"Wet", "hang", "soak", -1}),
			[]sample{{id: "1", question: "Dry", options: words("hang soak"), key: new(0)}, {id: "2", question: "Wet", options: words("hang soak")}},
		},
		ANLI: {
			parquetOf(t, hubANLI{"Dry.", "Wet.", "Sun.", "Rain.", 2}),
			[]sample{{
				id: "1", question: anliQuestion, context: "Beginning: Dry. Ending: Wet.", options: words("Sun. Rain."), key: new(1),
				extra: map[string]string{"obs1": "Dry.", "obs2": "Wet."},
			}},
		},
		BoolQ: {
			parquetOf(t, hubBoolQ{"do owls hoot", true, "They do."}),
			[]sample{{id: "1", question: "do owls hoot?", context: "They do.", options: words("yes no"), key: new(0)}},
		},
		SQuAD2: {
			parquetOf(t, hubSQuAD{squadID, "At night.", "When?", hubAnswers{words("night"), []int32{3}}}, hubSQuAD{squad2ID, "At night.", "Why?", hubAnswers{}}),
			[]sample{
				{id: squadID, question: "When?", context: "At night.", answers: words("night"), category: "answerable"},
				{id: squad2ID, question: "Why?", context: "At night.", unanswerable: true, category: "unanswerable"},
			},
		},
		RACE: {
			parquetOf(t, slices.Repeat([]hubRACE{{"high1.txt", "Owls hunt.", "B", "Owls _ .", words("a b c d")}}, 2)...),
			[]sample{raceSample("high1-1", "high", 1), raceSample("high1-2", "high", 1)},
		},
		MCTest: {
			parquetOf(t, mctest),
			[]sample{{id: "1", question: "Why?", context: "Hoot.\n", options: words("a b c d"), key: new(2), category: "multiple"}},
		},
		NarrativeQA: {
			parquetOf(t, narrativeRow),
			[]sample{{id: "1", question: "Who?", context: "Ann left.", answers: words("Ann She"), extra: map[string]string{"document_id": "d1"}}},
		},
	} {
		t.Run(benchmark, reading{files{path: tt.file}, path, benchmark, "", tt.want}.test)
	}
}

func TestPlainLayoutsAreKnownByTheirSize(t *testing.T) {
	files{
		SocialIQA:  parquetOf(t, slices.Repeat([]hubSocialIQA{socialRow}, 1954)...),
		WinoGrande: parquetOf(t, slices.Repeat([]hubWinoGrande{{"Ann beat Bo, so _ lost.", "Ann", "Bo", "2"}}, 160)...),
		XQuAD:      parquetOf(t, slices.Repeat([]hubSQuAD{{squadID, "At night.", "When?", hubAnswers{Text: words("night")}}}, xquadQuestions)...),
	}.write(t)
	for benchmark, answer := range map[string]string{SocialIQA: "glad", WinoGrande: "Bo", XQuAD: "night"} {
		check(t, os.Rename(benchmark, "data"))
		if set := mustLoad(t, "data"); set.Benchmark != benchmark || set.Items[0].Record.Answer != answer {
			t.Errorf("%s: got %q, starting %+v", benchmark, set.Benchmark, set.Items[0])
		}
	}
}
