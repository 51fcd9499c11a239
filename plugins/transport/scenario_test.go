package transport_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/plugins/internal/loopback"
	"github.com/winnow/winnow/plugins/internal/scenario"
	"github.com/winnow/winnow/plugins/transport"
)

func TestScenarios(t *testing.T) {
	for provider, sdk := range sdks {
		t.Run(string(provider), func(t *testing.T) {
			t.Parallel()
			scenario.Run(t, scenario.Adapter{Provider: provider, Connect: func(t *testing.T, target scenario.Target) scenario.Agent {
				client := &http.Client{Transport: &transport.Transport{Hook: target.Hook, CacheBreakpoints: target.Hook != nil}}
				return agent(target.Hook, sdk(t, target, client))
			}})
		})
	}
}

// A conversation is a history in one SDK's own types.
type conversation interface {
	// ask calls the model and appends its reply.
	ask(ctx context.Context) (text string, calls []chat.ToolCall, err error)
	// answer appends the outputs of the calls.
	answer(calls []chat.ToolCall, outputs []string)
	// results reads the outputs back from the history.
	results() []string
}

type starter func(scenario.Task) conversation

var sdks = map[loopback.Provider]func(*testing.T, scenario.Target, *http.Client) starter{
	loopback.OpenAI: openAISDK, loopback.Anthropic: anthropicSDK, loopback.Gemini: geminiSDK,
}

func agent(hook middleware.Hook, start starter) scenario.Agent {
	return func(ctx context.Context, task scenario.Task) (scenario.Outcome, error) {
		if task.HookTools {
			task.Tools = slices.Concat(task.Tools, middleware.Tools(hook))
		}
		c := start(task)
		for range scenario.MaxSteps {
			text, calls, err := c.ask(ctx)
			if err != nil || len(calls) == 0 {
				return scenario.Outcome{Text: text, Results: c.results()}, err
			}
			outputs := make([]string, len(calls))
			for i, call := range calls {
				at := slices.IndexFunc(task.Tools, func(t middleware.Tool) bool { return t.Name == call.Name })
				if outputs[i], err = task.Tools[at].Run(ctx, call.Arguments); err != nil {
					return scenario.Outcome{}, err
				}
			}
			c.answer(calls, outputs)
		}
		return scenario.Outcome{}, fmt.Errorf("not done after %d steps", scenario.MaxSteps)
	}
}

func schemaOf(tool middleware.Tool) (schema map[string]any) {
	_ = json.Unmarshal(tool.Parameters, &schema) // no schema is an empty one
	return schema
}

type openAIChat struct {
	client openai.Client
	params openai.ChatCompletionNewParams
	stream func(string)
}

func openAISDK(_ *testing.T, target scenario.Target, httpClient *http.Client) starter {
	client := openai.NewClient(option.WithBaseURL(target.URL+"/v1"), option.WithAPIKey("key"), option.WithHTTPClient(httpClient))
	return func(task scenario.Task) conversation {
		params := openai.ChatCompletionNewParams{Model: target.Model, MaxCompletionTokens: openai.Int(scenario.MaxOutputTokens)}
		if task.System != "" {
			params.Messages = append(params.Messages, openai.SystemMessage(task.System))
		}
		prompt := openai.UserMessage(task.Prompt)
		if task.Image != nil {
			image := openai.ChatCompletionContentPartImageImageURLParam{URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(task.Image)}
			prompt = openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{openai.TextContentPart(task.Prompt), openai.ImageContentPart(image)})
		}
		params.Messages = append(params.Messages, prompt)
		for _, tool := range task.Tools {
			params.Tools = append(params.Tools, openai.ChatCompletionToolParam{Function: openai.FunctionDefinitionParam{
				Name: tool.Name, Description: openai.String(tool.Description), Parameters: schemaOf(tool),
			}})
		}
		return &openAIChat{client, params, task.Stream}
	}
}

func (c *openAIChat) ask(ctx context.Context) (string, []chat.ToolCall, error) {
	completion, err := c.complete(ctx)
	if err != nil {
		return "", nil, err
	}
	reply := completion.Choices[0].Message
	c.params.Messages = append(c.params.Messages, reply.ToParam())
	var calls []chat.ToolCall
	for _, call := range reply.ToolCalls {
		calls = append(calls, chat.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return reply.Content, calls, nil
}

func (c *openAIChat) complete(ctx context.Context) (*openai.ChatCompletion, error) {
	if c.stream == nil {
		return c.client.Chat.Completions.New(ctx, c.params)
	}
	c.params.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := c.client.Chat.Completions.NewStreaming(ctx, c.params)
	var whole openai.ChatCompletionAccumulator
	for stream.Next() {
		chunk := stream.Current()
		if whole.AddChunk(chunk); len(chunk.Choices) > 0 && chunk.Choices[0].Delta.Content != "" {
			c.stream(chunk.Choices[0].Delta.Content)
		}
	}
	return &whole.ChatCompletion, stream.Err()
}

func (c *openAIChat) answer(calls []chat.ToolCall, outputs []string) {
	for i, call := range calls {
		c.params.Messages = append(c.params.Messages, openai.ToolMessage(outputs[i], call.ID))
	}
}

func (c *openAIChat) results() (outputs []string) {
	for _, m := range c.params.Messages {
		if m.OfTool != nil {
			outputs = append(outputs, m.OfTool.Content.OfString.Value)
		}
	}
	return outputs
}

type anthropicChat struct {
	client anthropic.Client
	params anthropic.MessageNewParams
	stream func(string)
}

func anthropicSDK(_ *testing.T, target scenario.Target, httpClient *http.Client) starter {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(target.URL), anthropicoption.WithAPIKey("key"), anthropicoption.WithHTTPClient(httpClient))
	return func(task scenario.Task) conversation {
		params := anthropic.MessageNewParams{Model: anthropic.Model(target.Model), MaxTokens: scenario.MaxOutputTokens}
		if task.System != "" {
			params.System = []anthropic.TextBlockParam{{Text: task.System}}
		}
		prompt := anthropic.NewUserMessage(anthropic.NewTextBlock(task.Prompt))
		if task.Image != nil {
			prompt.Content = append(prompt.Content, anthropic.NewImageBlockBase64("image/png", base64.StdEncoding.EncodeToString(task.Image)))
		}
		params.Messages = append(params.Messages, prompt)
		for _, tool := range task.Tools {
			params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
				Name: tool.Name, Description: anthropic.String(tool.Description),
				InputSchema: anthropic.ToolInputSchemaParam{Properties: schemaOf(tool)["properties"]},
			}})
		}
		return &anthropicChat{client, params, task.Stream}
	}
}

func (c *anthropicChat) ask(ctx context.Context) (text string, calls []chat.ToolCall, err error) {
	reply, err := c.complete(ctx)
	if err != nil {
		return "", nil, err
	}
	c.params.Messages = append(c.params.Messages, reply.ToParam())
	for _, block := range reply.Content {
		if text += block.Text; block.Type == "tool_use" {
			calls = append(calls, chat.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	return text, calls, nil
}

func (c *anthropicChat) complete(ctx context.Context) (*anthropic.Message, error) {
	if c.stream == nil {
		return c.client.Messages.New(ctx, c.params)
	}
	stream := c.client.Messages.NewStreaming(ctx, c.params)
	var whole anthropic.Message
	for stream.Next() {
		event := stream.Current()
		if err := whole.Accumulate(event); err != nil {
			return nil, err
		}
		if event.Delta.Text != "" {
			c.stream(event.Delta.Text)
		}
	}
	return &whole, stream.Err()
}

func (c *anthropicChat) answer(calls []chat.ToolCall, outputs []string) {
	turn := anthropic.NewUserMessage()
	for i, call := range calls {
		turn.Content = append(turn.Content, anthropic.NewToolResultBlock(call.ID, outputs[i], false))
	}
	c.params.Messages = append(c.params.Messages, turn)
}

func (c *anthropicChat) results() (outputs []string) {
	for _, m := range c.params.Messages {
		for _, block := range m.Content {
			if block.OfToolResult != nil {
				outputs = append(outputs, block.OfToolResult.Content[0].OfText.Text)
			}
		}
	}
	return outputs
}

type geminiChat struct {
	client   *genai.Client
	model    string
	config   *genai.GenerateContentConfig
	contents []*genai.Content
	stream   func(string)
}

func geminiSDK(t *testing.T, target scenario.Target, httpClient *http.Client) starter {
	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: "key", HTTPClient: httpClient, HTTPOptions: genai.HTTPOptions{BaseURL: target.URL},
	})
	require.NoError(t, err)
	return func(task scenario.Task) conversation {
		config := &genai.GenerateContentConfig{MaxOutputTokens: scenario.MaxOutputTokens}
		if task.System != "" {
			config.SystemInstruction = genai.NewContentFromText(task.System, genai.RoleUser)
		}
		prompt := genai.NewContentFromText(task.Prompt, genai.RoleUser)
		if task.Image != nil {
			prompt.Parts = append(prompt.Parts, genai.NewPartFromBytes(task.Image, "image/png"))
		}
		for _, tool := range task.Tools {
			config.Tools = append(config.Tools, &genai.Tool{FunctionDeclarations: []*genai.FunctionDeclaration{
				{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: schemaOf(tool)},
			}})
		}
		return &geminiChat{client, target.Model, config, []*genai.Content{prompt}, task.Stream}
	}
}

func (c *geminiChat) ask(ctx context.Context) (text string, calls []chat.ToolCall, err error) {
	parts, err := c.complete(ctx)
	if err != nil {
		return "", nil, err
	}
	c.contents = append(c.contents, genai.NewContentFromParts(parts, genai.RoleModel))
	for _, part := range parts {
		if call := part.FunctionCall; call != nil {
			arguments, _ := json.Marshal(call.Args) // they were decoded from JSON
			calls = append(calls, chat.ToolCall{ID: call.ID, Name: call.Name, Arguments: string(arguments)})
		} else if !part.Thought {
			text += part.Text
		}
	}
	return text, calls, nil
}

func (c *geminiChat) complete(ctx context.Context) (parts []*genai.Part, err error) {
	if c.stream == nil {
		resp, err := c.client.Models.GenerateContent(ctx, c.model, c.contents, c.config)
		if err != nil {
			return nil, err
		}
		return resp.Candidates[0].Content.Parts, nil
	}
	for chunk, err := range c.client.Models.GenerateContentStream(ctx, c.model, c.contents, c.config) {
		if err != nil {
			return nil, err
		}
		if len(chunk.Candidates) == 0 || chunk.Candidates[0].Content == nil {
			continue
		}
		for _, part := range chunk.Candidates[0].Content.Parts {
			if parts = append(parts, part); part.Text != "" && !part.Thought {
				c.stream(part.Text)
			}
		}
	}
	return parts, ctx.Err() // genai ends a cancelled stream without an error
}

func (c *geminiChat) answer(calls []chat.ToolCall, outputs []string) {
	turn := &genai.Content{Role: genai.RoleUser}
	for i, call := range calls {
		turn.Parts = append(turn.Parts, &genai.Part{FunctionResponse: &genai.FunctionResponse{
			ID: call.ID, Name: call.Name, Response: map[string]any{"output": outputs[i]},
		}})
	}
	c.contents = append(c.contents, turn)
}

func (c *geminiChat) results() (outputs []string) {
	for _, content := range c.contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				outputs = append(outputs, part.FunctionResponse.Response["output"].(string))
			}
		}
	}
	return outputs
}
