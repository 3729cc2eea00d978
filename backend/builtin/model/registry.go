package model

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// Registry holds a machine's providers and their models. It is safe for concurrent use.
type Registry struct {
	file   string
	client *http.Client

	mu                sync.Mutex
	configuredDefault string
	providers         map[string]*provider
	saved             settings
	// unreadable is why the file could not be loaded. Such a file is not overwritten.
	unreadable error
	added      []Model
}

// NewRegistry gathers the providers of config.yaml, of the environment, and of file, in which it keeps
// what is saved. It uses no network, and a file that cannot be read is reported when it is needed.
func NewRegistry(configured map[string]Config, defaultModel, file string) *Registry {
	r := &Registry{
		file: file,
		// A redirect would take the key to an address that nobody chose.
		client: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	r.saved, r.unreadable = loadSettings(file)
	r.Configure(configured, defaultModel)
	return r
}

// Configure replaces what config.yaml says.
func (r *Registry) Configure(configured map[string]Config, defaultModel string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.configuredDefault, r.providers = defaultModel, map[string]*provider{}
	for name := range presets() {
		r.addFromEnvironment(name)
	}
	for name, saved := range r.saved.Providers {
		r.addSaved(name, saved)
	}
	for name, config := range configured {
		r.providers[name] = r.newProvider(name, protocol.FromConfig, config, "")
	}
}

func (r *Registry) addFromEnvironment(name string) {
	if usual := presets()[name]; strings.TrimSpace(os.Getenv(usual.keyVariable)) != "" {
		r.providers[name] = r.newProvider(name, protocol.FromEnvironment, Config{API: usual.api}, "")
	}
}

// Add offers a model that runs in this process, and makes it the default.
func (r *Registry) Add(m Model) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.added = append(r.added, m)
}

func (r *Registry) snapshot() ([]*provider, []Model) {
	r.mu.Lock()
	defer r.mu.Unlock()
	byName := func(a, b *provider) int { return cmp.Compare(a.name, b.name) }
	return slices.SortedFunc(maps.Values(r.providers), byName), slices.Clone(r.added)
}

// Providers lists the providers by name.
func (r *Registry) Providers() []protocol.ProviderInfo {
	providers, _ := r.snapshot()
	infos := []protocol.ProviderInfo{}
	for _, p := range providers {
		infos = append(infos, p.info())
	}
	return infos
}

// KeyVariables lists the environment variables that may hold a provider's key, or the value of one of its headers.
func (r *Registry) KeyVariables() []string {
	var names []string
	for _, usual := range presets() {
		names = append(names, usual.keyVariable)
	}
	providers, _ := r.snapshot()
	for _, p := range providers {
		names = append(names, p.keyVariable)
		names = slices.AppendSeq(names, maps.Values(p.headerVariables))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// Models is Known, after asking the providers whose lists are stale, or all of them with refresh.
// A provider that fails keeps its last list, and has a problem.
func (r *Registry) Models(ctx context.Context, refresh bool) []protocol.ModelInfo {
	providers, _ := r.snapshot()
	var asking sync.WaitGroup
	for _, p := range providers {
		asking.Go(fault.Guard(slog.Default(), func() { p.list(ctx, refresh) }))
	}
	asking.Wait()
	return r.Known()
}

// Known lists the models that are configured, have a window set, or were listed before. It uses no network.
func (r *Registry) Known() []protocol.ModelInfo {
	providers, added := r.snapshot()
	infos := []protocol.ModelInfo{}
	for _, m := range added {
		infos = append(infos, m.Info())
	}
	for _, p := range providers {
		names, windows := p.names(), r.savedWindows(p.name)
		for _, name := range slices.Sorted(maps.Keys(windows)) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		for _, name := range names {
			infos = append(infos, p.model(name, windows[name]).Info())
		}
	}
	return infos
}

// Default returns the id of the model to use when none is chosen, or "" if there is none.
func (r *Registry) Default() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.added) > 0 {
		return r.added[len(r.added)-1].Info().ID
	}
	if id := cmp.Or(r.configuredDefault, r.saved.Default); id != "" {
		return id
	}
	for _, name := range slices.Sorted(maps.Keys(r.providers)) {
		if models := slices.Sorted(maps.Keys(r.providers[name].configured)); len(models) > 0 {
			return name + "/" + models[0]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.providers)) {
		if model := usualOf(r.providers[name].names()); model != "" {
			return name + "/" + model
		}
	}
	return ""
}

// usualOf picks from a provider's own list, so that a key alone is enough and no name here goes out of
// date: its only model, or else the last by name of its Claude Sonnet or full-size GPT models.
func usualOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	for _, family := range []string{`^(anthropic/)?claude-sonnet-\d[\d.-]*$`, `^(openai/)?gpt-\d(\.\d+)?(-sol)?$`} {
		member := regexp.MustCompile(family)
		if found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !member.MatchString(name) }); len(found) > 0 {
			// Without the date that some names end in, which would outrank a minor version.
			return slices.MaxFunc(found, func(a, b string) int {
				undated := func(name string) string { return regexp.MustCompile(`-\d{8}$`).ReplaceAllString(name, "") }
				return cmp.Compare(undated(a), undated(b))
			})
		}
	}
	return ""
}

// Redact replaces every provider's key, and the values of its headers, in a text.
func (r *Registry) Redact(text string) string {
	// A local server's key is often a short word, which is no secret.
	const shortest = 12
	providers, _ := r.snapshot()
	for _, p := range providers {
		if len(p.key) >= shortest {
			text = strings.ReplaceAll(text, p.key, "[a provider's key]")
		}
		text = p.hideHeaders(text, shortest, "[a provider's header]")
	}
	return text
}

// Resolve returns the model with this id, or the default for "". Its provider need not list it.
func (r *Registry) Resolve(ctx context.Context, id string) (Model, error) {
	if id == "" && r.Default() == "" {
		r.Models(ctx, false)
	}
	id = cmp.Or(id, r.Default())
	_, added := r.snapshot()
	for _, m := range added {
		if m.Info().ID == id {
			return m, nil
		}
	}
	r.mu.Lock()
	p, name, err := r.find(id)
	r.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if p.configured[name].ContextWindow == 0 {
		p.list(ctx, false)
	}
	return p.model(name, r.savedWindows(p.name)[name]), nil
}

// KnowsPrice reports whether requests to a model will have a cost. It uses no network.
func (r *Registry) KnowsPrice(id string) bool {
	id = cmp.Or(id, r.Default())
	r.mu.Lock()
	p, name, err := r.find(id)
	r.mu.Unlock()
	return err == nil && (p.is("openrouter") || p.model(name, 0).limits.Price != Price{})
}

// find splits a model's id. The caller holds r.mu.
func (r *Registry) find(id string) (*provider, string, error) {
	providerName, name, _ := strings.Cut(id, "/")
	p := r.providers[providerName]
	names := strings.Join(slices.Sorted(maps.Keys(r.providers)), ", ")
	switch {
	case p != nil && name != "":
		return p, name, nil
	case p == nil && r.unreadable != nil:
		return nil, "", r.unreadable
	case len(r.providers) == 0:
		return nil, "", fault.Invalid.Errorf("no model provider is set up: add one under Models in Settings or under providers in " +
			"config.yaml, or set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY and restart Switchboard")
	case id == "":
		return nil, "", r.whyNoDefault()
	case name == "":
		return nil, "", fault.Invalid.Errorf("write the model %q as provider/model; the providers are: %s", id, names)
	default:
		return nil, "", fault.Invalid.Errorf("the model %q names no known provider; the providers are: %s", id, names)
	}
}

// whyNoDefault explains why no model could be picked. The caller holds r.mu.
func (r *Registry) whyNoDefault() error {
	text := "no model is chosen: pick one for this session, run `switchboard models default ID`, " +
		"or set a default under Models in Settings or with default_model in config.yaml"
	var problems []error
	anyListed := false
	for _, name := range slices.Sorted(maps.Keys(r.providers)) {
		p := r.providers[name]
		anyListed = anyListed || len(p.names()) > 0
		if problem := p.listProblem(); problem != nil {
			problems = append(problems, problem)
			text += "\n\nNo models were listed, because " + problem.Error()
		}
	}
	// Choosing a model helps with a provider that merely has no list, and with no other failure.
	if !anyListed && len(problems) == len(r.providers) && fault.KindOf(problems[0]) != fault.NotFound {
		return errors.Join(problems...)
	}
	return fault.Invalid.Errorf("%s", text)
}
