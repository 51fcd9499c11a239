package wire_test

import (
	"fmt"
	"log"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/wire"
)

// A conversation moves from one provider to another.
func Example() {
	req, err := wire.OpenAI.DecodeRequest([]byte(`[{"role":"system","content":"Be brief."},{"role":"user","content":"Hello"}]`))
	if err != nil {
		log.Fatal(err)
	}
	body, err := wire.Gemini.EncodeRequest(req)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(body))
	// Output: {"systemInstruction":{"parts":[{"text":"Be brief."}]},"contents":[{"role":"user","parts":[{"text":"Hello"}]}]}
}

func ExampleFormat_Parse() {
	body, err := wire.OpenAI.Parse([]byte(`{"seed":7,"messages":[{ "content": "Hello", "role": "user" }]}`))
	if err != nil {
		log.Fatal(err)
	}
	req := body.Request()
	out, err := body.Encode(req.Derive([]chat.Message{chat.System("Be brief."), req.Messages[0]}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(out))
	// Output: {"seed":7,"messages":[{"role":"system","content":"Be brief."},{ "content": "Hello", "role": "user" }]}
}
