package winnowgenkit

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/core/api"
	"github.com/firebase/genkit/go/genkit"

	"github.com/winnow/winnow/middleware"
)

// DefineModel registers, under a new name such as "winnow/gpt-5", a model that
// calls model through hook as [Middleware] would. Use it where Genkit ignores
// middleware or has no place for it: in DefinePrompt, in .prompt files, and as
// the default model. Do not also give its calls Middleware with the same hook.
//
// The new model takes the same configuration and supports the same features.
func DefineModel(g *genkit.Genkit, name string, model ai.Model, hook middleware.Hook) (ai.Model, error) {
	switch {
	case g == nil || name == "":
		return nil, errors.New("winnowgenkit: DefineModel needs a Genkit instance and a name")
	case model == nil:
		return nil, fmt.Errorf("winnowgenkit: the model behind %q is nil: check its name, and that its plugin is loaded", name)
	case genkit.LookupModel(g, name) != nil:
		return nil, fmt.Errorf(`winnowgenkit: there is already a model %q: choose another name, such as "winnow/chat"`, name)
	}
	options, err := optionsOf(model)
	if err != nil {
		return nil, fmt.Errorf("winnowgenkit: the description of model %q: %w", model.Name(), err)
	}
	// System messages and documents must reach the hook as they are. If the model
	// lacks these features, Genkit simulates them once the hook has run.
	options.Supports.SystemRole, options.Supports.Context = true, true
	return genkit.DefineModel(g, name, options, newAdapter(hook, model.Name()).wrap(model.Generate)), nil
}

// optionsOf recovers the options that a model was defined with. A model that
// does not describe itself is left to refuse what it cannot do.
func optionsOf(model ai.Model) (*ai.ModelOptions, error) {
	var described struct {
		ai.ModelOptions
		CustomOptions map[string]any
	}
	described.Supports = &ai.ModelSupports{Media: true, Multiturn: true, Tools: true, ToolChoice: true}
	if action, ok := model.(interface{ Desc() api.ActionDesc }); ok {
		data, err := json.Marshal(action.Desc().Metadata["model"])
		if err == nil {
			err = json.Unmarshal(data, &described)
		}
		if err != nil {
			return nil, err
		}
	}
	described.ConfigSchema = described.CustomOptions
	return &described.ModelOptions, nil
}
