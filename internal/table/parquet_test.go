package table

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
)

func TestParquet(t *testing.T) {
	type answers struct {
		Text []string `parquet:"text,list"`
	}
	type row struct {
		Question string  `parquet:"question,zstd"`
		Label    *int64  `parquet:"label,optional"`
		Score    float32 `parquet:"score"`
		Answers  answers `parquet:"answers"`
	}
	var file strings.Builder
	must(0, parquet.Write(&file,
		[]row{{"a < b?", new(int64(1)), 0.1, answers{[]string{"x", "y"}}}, {"Zoë?", nil, float32(math.NaN()), answers{}}, {Question: "caf\xe9"}},
		parquet.MaxRowsPerRowGroup(2),
		parquet.KeyValueMetadata("huggingface", `{"info":{"features":{"answers":[{"dtype":"string"}],"label":{"names":["no","yes"],"_type":"ClassLabel"}}}}`),
	))
	want := []string{
		`1 {"answers":{"text":["x","y"]},"label":1,"question":"a < b?","score":0.1}`,
		`2 {"answers":{"text":[]},"label":null,"question":"Zoë?","score":null}`,
		`3 a text is not valid UTF-8`,
	}
	got, err := readAll("in", gzipped(file.String()), Options{})
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(diff, err)
	}
	table := must(Open("in", strings.NewReader(file.String()), Options{}))
	if !cmp.Equal(table.Columns, []string{"question", "label", "score", "answers"}) || !cmp.Equal(table.Classes, map[string][]string{"label": {"no", "yes"}}) {
		t.Errorf("the columns are %q, with the classes %q", table.Columns, table.Classes)
	}
}
