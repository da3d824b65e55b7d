package tokenizer_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/lory-qa/lory/internal/seeded"
	"github.com/lory-qa/lory/internal/tokenizer"
)

// edited returns the tiny tokenizer.json with its first old replaced.
func edited(t *testing.T, old, replacement string) string {
	t.Helper()
	before, after, ok := strings.Cut(read(t, tinyDir, jsonFile), old)
	if !ok {
		t.Fatalf("%s has no %s", jsonFile, old)
	}
	return before + replacement + after
}

func TestAddedTokensAreKept(t *testing.T) {
	const brace, doubleBrace, marker = tinySize, tinySize + 1, tinySize + 2
	spiece := read(t, tinyDir, spieceFile)
	whole := edited(t, `],"normalizer"`, `,
		{"id":390,"content":"{A","normalized":true},
		{"id":391,"content":"{A{","normalized":true},
		{"id":392,"content":"[SEP]","special":true}],"normalizer"`)
	for name, folder := range map[string]files{
		"tokenizer.json":                     {jsonFile: whole},
		"tokenizer.json beside spiece.model": {jsonFile: whole, spieceFile: spiece},
		"added_tokens_decoder": {spieceFile: spiece, configFile: `{"added_tokens_decoder":{
			"1":{"content":"</s>","special":true},
			"390":{"content":"{A","normalized":true},
			"391":{"content":"{A{","normalized":true},
			"392":{"content":"[SEP]","special":true}}}`},
		"added_tokens.json": {
			spieceFile:          spiece,
			configFile:          `{"additional_special_tokens":["[SEP]"]}`,
			"added_tokens.json": `{"<extra_id_0>":389,"{A":390,"{A{":391,"[SEP]":392}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			tok := load(t, folder.folder(t))
			const text = "{A{ {Ａ[SEP]"
			want := []tokenizer.Token{
				{ID: doubleBrace, Start: 0, End: 3},
				{ID: brace, Start: 4, End: 8},
				{ID: marker, Start: 8, End: 13},
			}
			if got := tok.EncodeRaw(text); !slices.Equal(got, want) {
				t.Errorf("EncodeRaw = %v, want %v", got, want)
			}
			if got := tok.Encode(text); !slices.Equal(got[:2], want[:2]) || slices.Contains(got, want[2]) {
				t.Errorf("Encode = %v, want only the ordinary tokens of %v", got, want)
			}
			if got := tok.Decode(tokenizer.IDs(want)); got != "{A{{A" {
				t.Errorf("Decode = %q, want only the ordinary tokens", got)
			}
		})
	}
}

func TestExtendedVocabularyOutranksSpiece(t *testing.T) {
	const last = `["<extra_id_0>",0.0]`
	extended := edited(t, last, last+`,["▁Győr",-1]`)
	tok := load(t, files{spieceFile: read(t, tinyDir, spieceFile), jsonFile: extended}.folder(t))
	if got, want := tokenizer.IDs(tok.Encode("Győr")), []int32{tinySize}; !slices.Equal(got, want) {
		t.Errorf("got ids %v, want %v", got, want)
	}
}

// The shortcut shows in what goes unread: the middle of tokenizer.json.
func TestSpieceStandsInForAMatchingJSON(t *testing.T) {
	unreadable := edited(t, `"Unigram"`, "?")
	tok := load(t, files{spieceFile: read(t, tinyDir, spieceFile), jsonFile: unreadable}.folder(t))
	if tok.Size() != tinySize {
		t.Errorf("Size() = %d, want %d", tok.Size(), tinySize)
	}
}

func TestSentinelCountComesFromConfig(t *testing.T) {
	tok := load(t, files{spieceFile: read(t, tinyDir, spieceFile), configFile: `{"extra_ids":0}`}.folder(t))
	if want := tinySize - 100; tok.Size() != want {
		t.Errorf("Size() = %d, want %d", tok.Size(), want)
	}
}

func TestSettings(t *testing.T) {
	bert := func(config string) files {
		return files{modelFile: `{"model_type":"distilbert"}`, configFile: config, "vocab.txt": "[UNK]\r\nÉ\né\nE\ne\n猫\n##猫\ni\u0307\n<m>\n"}
	}
	roberta := func(config, specials string) files {
		return files{
			modelFile: `{"model_type":"bart"}`, configFile: config, "special_tokens_map.json": specials,
			"vocab.json": `{"<unk>":0,"abc":7,"a":1,"b":2,"c":3,"\u0120":4,"ab":5,"bc":6}`,
			"merges.txt": "#version: 0.2\nb c\na b\nab c\n",
		}
	}
	albert := files{spieceFile: read(t, albertDir, spieceFile), configFile: `{"tokenizer_class":"AlbertTokenizer","keep_accents":true,"do_lower_case":false}`}
	for _, c := range []struct {
		folder     files
		text, want string
	}{
		{bert(`{}`), "É 猫猫", "e 猫 猫"},
		{bert(`{"strip_accents":false}`), "É İ", "é i\u0307"},
		{bert(`{"strip_accents":true,"do_lower_case":false}`), "É", "E"},
		{bert(`{"tokenize_chinese_chars":false}`), "猫猫", "猫 ##猫"},
		{bert(`{"mask_token":"<m>"}`), "e<m>", "e <m>"},
		{roberta(`{}`, `{}`), "abc <mask>", "a bc Ġ <mask>"},
		{roberta(`{"add_prefix_space":true}`, `{}`), "ab", "Ġ ab"},
		{roberta(`{}`, `{"mask_token":{"content":"<mask>","lstrip":true,"rstrip":true}}`), "a <mask> b", "a <mask> b"},
		{albert, "Qé", "▁Q é"},
	} {
		tok := load(t, c.folder.folder(t))
		var pieces []string
		for _, token := range tok.EncodeRaw(c.text) {
			pieces = append(pieces, tok.Piece(token.ID))
		}
		if got := strings.Join(pieces, " "); got != c.want {
			t.Errorf("with %s, %q is %q, want %q", c.folder[configFile], c.text, got, c.want)
		}
	}
}

func TestHasVocabulary(t *testing.T) {
	for names, want := range map[string]bool{
		"tokenizer.json": true, "vocab.txt": true, "sentencepiece.bpe.model": true, "vocab.json merges.txt": true,
		"vocab.json": false, "tokenizer_config.json": false,
	} {
		folder := files{}
		for name := range strings.FieldsSeq(names) {
			folder[name] = ""
		}
		if got := tokenizer.HasVocabulary(folder.folder(t)); got != want {
			t.Errorf("with %s, got %t", names, got)
		}
	}
}

func TestLoadNamesWhatItRefuses(t *testing.T) {
	spiece := read(t, tinyDir, spieceFile)
	json := func(old, replacement string) files { return files{jsonFile: edited(t, old, replacement)} }
	const bert, roberta = `{"model_type":"bert"}`, `{"model_type":"roberta"}`
	wordPieces := func(model string) files { return files{modelFile: bert, jsonFile: `{"model":` + model + `}`} }
	bytePairs := func(vocab, merges string) files {
		return files{modelFile: roberta, "vocab.json": vocab, "merges.txt": merges}
	}
	for want, folder := range map[string]files{
		"neither a tokenizer_class":                            {modelFile: "{}"},
		`model_type "gpt2"`:                                    {modelFile: `{"model_type":"gpt2"}`},
		`config.json: tokenizer_class "BertJapaneseTokenizer"`: {modelFile: `{"model_type":"bert","tokenizer_class":"BertJapaneseTokenizer"}`},
		"nor vocab.json with merges.txt":                       {modelFile: roberta, "vocab.json": "{}"},

		"vocab.txt: the vocabulary is empty":                                          {modelFile: bert, "vocab.txt": ""},
		`unknown token, "[UNK]"`:                                                      {modelFile: bert, "vocab.txt": "owl"},
		"vocab.txt: the file is not valid UTF-8":                                      {modelFile: bert, "vocab.txt": "\xff"},
		`model "BPE" is not supported for this tokenizer class, which uses WordPiece`: wordPieces(`{"merges":[]}`),
		`continuing_subword_prefix "@@"`:                                              wordPieces(`{"continuing_subword_prefix":"@@"}`),
		`piece "b" is invalid or taken`:                                               wordPieces(`{"vocab":{"a":0,"b":0}}`),
		`piece "a" is invalid or taken`:                                               wordPieces(`{"vocab":{"a":999999999}}`),
		"model.merges is missing":                                                     {modelFile: roberta, jsonFile: `{"model":{"vocab":{}}}`},
		"vocab.json: byte 11: expected ','":                                           bytePairs(`{"<unk>":0 "a":1}`, ""),
		`merge 1, of "a" and "b"`:                                                     bytePairs(`{"<unk>":0,"a":1,"b":2}`, "a b"),
		"add_prefix_space off":                                                        {spieceFile: read(t, albertDir, spieceFile), configFile: `{"tokenizer_class":"AlbertTokenizer","add_prefix_space":false}`},
		"post_processor Other":                                                        json(`"TemplateProcessing"`, `"Other"`),

		"has neither tokenizer.json nor spiece.model": {},

		`tokenizer.json: model "BPE"`:   json(`"Unigram"`, `"BPE"`),
		`normalizer NFKD`:               json(`"Precompiled"`, `"NFKD"`),
		`normalizer Replace`:            json(`"Precompiled"`, `"Replace"`),
		`pre_tokenizer Digits`:          json(`"WhitespaceSplit"`, `"Digits"`),
		`decoder CTC`:                   json(`"decoder":{"type":"Metaspace"`, `"decoder":{"type":"CTC"`),
		"tokenizer.json: byte_fallback": json(`"byte_fallback":false`, `"byte_fallback":true`),
		`"<pad>": single_word`:          json(`"single_word":false`, `"single_word":true`),
		`"<pad>": id 999`:               json(`"id":0`, `"id":999`),
		"added token 0 is empty":        json(`"content":"<pad>"`, `"content":""`),
		"model.vocab[0]":                json(`["<pad>",0.0]`, `["<pad>"]`),
		`starts with ["</s>" "<unk>"]`:  {jsonFile: `{"model":{"vocab":[["</s>",0],["<unk>",0]]}}`},
		"charsmap is damaged":           json(`"precompiled_charsmap":"`, `"precompiled_charsmap":"////`),
		"tokenizer.json: the value at":  {spieceFile: spiece, jsonFile: `{"added_tokens":[`},

		"spiece.model: the file is cut short": {spieceFile: ""},
		"spiece.model: the field at byte":     {spieceFile: spiece[:len(spiece)-1]},
		"spiece.model: model_type 2 (BPE)":    {spieceFile: spiece + "\x12\x02\x18\x02"},
		"spiece.model: byte_fallback":         {spieceFile: spiece + "\x12\x03\x98\x02\x01"},
		"spiece.model: piece 290":             {spieceFile: spiece + "\x0a\x00"},

		`tokenizer_class "LlamaTokenizer"`:  {configFile: `{"tokenizer_class":"LlamaTokenizer"}`},
		"extra_ids is -1":                   {configFile: `{"extra_ids":-1}`},
		"tokenizer_config.json: unexpected": {configFile: "{"},
	} {
		if _, err := tokenizer.Load(folder.folder(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %s", err, want)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	for dir, names := range map[string][]string{
		tinyDir:       {spieceFile, jsonFile},
		bertDir:       {jsonFile},
		robertaDir:    {jsonFile},
		xlmRobertaDir: {"sentencepiece.bpe.model"},
	} {
		for _, name := range names {
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) { testDamage(t, dir, name) })
		}
	}
}

func testDamage(t *testing.T, original, name string) {
	t.Helper()
	texts, whole := references(t, original), read(t, original, name)
	dir := files{configFile: read(t, original, configFile)}.folder(t)
	position := rapid.IntRange(0, len(whole)-1)
	loadAs := func(t *rapid.T, data []byte) (*tokenizer.Tokenizer, error) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return tokenizer.Load(dir)
	}

	t.Run("cut short is refused", rapid.MakeCheck(func(t *rapid.T) {
		if _, err := loadAs(t, []byte(whole[:position.Draw(t, "length")])); err == nil {
			t.Fatal("it loaded")
		}
	}))
	t.Run("with a wrong byte is refused or usable", rapid.MakeCheck(func(t *rapid.T) {
		data := []byte(whole)
		// Draws favour small numbers, and the delicate charsmap is at the end of spiece.model.
		data[len(data)-1-position.Draw(t, "distance from the end")] = rapid.Byte().Draw(t, "byte")
		tok, err := loadAs(t, data)
		if err != nil {
			if !strings.Contains(err.Error(), name) {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for _, r := range texts {
			if ids := tokenizer.IDs(tok.EncodeRaw(r.Text)); slices.ContainsFunc(ids, func(id int32) bool { return id < 0 || int(id) >= tok.Size() }) {
				t.Fatalf("%q has ids outside the vocabulary: %v", r.Text, ids)
			}
		}
	}))
}
