package tokens_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/tokens"
)

const (
	japanese = "エージェントは長い作業の途中で文脈を失うことがあります。古い結果を縮めても、最初の依頼と制約は必ず残してください。"
	chinese  = "代理在执行很长的任务时，上下文窗口会被工具的输出填满。压缩历史记录之后，仍然需要保留最初的目标、出现过的错误和文件路径。"
	korean   = "대화가 길어지면 오래된 도구 결과를 줄이고, 사용자가 처음 요청한 내용은 그대로 유지합니다. "
)

type sample struct{ name, text string }

// samples returns about 100 kB of each kind of text. Prose and code come from
// the Go distribution.
func samples(tb testing.TB) []sample {
	const size = 100_000
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(tb, err)
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src", path))
		require.NoError(tb, err)
		return string(text[:min(size, len(text))])
	}
	var records strings.Builder
	for random := rand.New(rand.NewPCG(1, 2)); records.Len() < size; {
		fmt.Fprintf(&records, `{"id":"ord_%x","customer":{"name":%q,"zip":"%05d"},"total":%.2f,"status":"shipped","gift":false},`,
			random.Uint32(), randomText("aeilmnorst", 4+random.IntN(5)), random.IntN(1e5), 500*random.Float64())
	}
	const cjk = japanese + chinese + korean
	return []sample{
		{"prose", strings.ReplaceAll(read("cmd/go/alldocs.go"), "\n// ", "\n")},
		{"code", read("net/http/server.go")},
		{"json", records.String()},
		{"cjk", strings.Repeat(cjk, size/len(cjk))},
	}
}

func randomText(alphabet string, length int) string {
	random, letters := rand.New(rand.NewPCG(3, uint64(length))), []rune(alphabet)
	text := make([]rune, length)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}

func benchmarkCount(c tokens.Counter, texts ...string) func(*testing.B) {
	return func(b *testing.B) {
		c.Count("load the vocabulary")
		b.SetBytes(int64(len(strings.Join(texts, ""))))
		b.ReportAllocs()
		for b.Loop() {
			for _, text := range texts {
				c.Count(text)
			}
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for _, p := range pairs() {
		compare := func(name string, texts ...string) {
			b.Run(fmt.Sprintf("%s/%s/winnow", p.ours, name), benchmarkCount(p.ours, texts...))
			b.Run(fmt.Sprintf("%s/%s/tiktoken-go", p.ours, name), benchmarkCount(p.reference, texts...))
		}
		for _, sample := range samples(b) {
			compare(sample.name, sample.text)
			if sample.name == "code" {
				compare("lines", slices.Collect(strings.Lines(sample.text))...)
			}
		}
	}
}

// tiktoken-go is left out here, since it takes minutes on most of these.
func BenchmarkWorstMegabyte(b *testing.B) {
	const size = 1 << 20
	for _, sample := range []sample{
		{"one letter", strings.Repeat("a", size)},
		{"spaces", strings.Repeat(" ", size)},
		{"random letters", randomText("abcdefghijklmnopqrstuvwxyz", size)},
		{"long words", strings.Repeat(randomText("etaoinshr", 254)+" ", size/255)},
		{"unbroken chinese", randomText("代理在执行很长的任务时上下文窗口", size/3)},
		{"invalid utf-8", strings.Repeat("\xff", size)},
	} {
		b.Run(sample.name, benchmarkCount(tokens.O200k(), sample.text))
	}
}
