package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"switchboard/sessions/protocol"
)

// The APIs that a provider may speak.
const (
	Anthropic = protocol.AnthropicAPI
	Chat      = protocol.ChatAPI
	Responses = protocol.ResponsesAPI
)

// Config is one provider of config.yaml.
type Config struct {
	// Its API: anthropic, openai (Chat Completions) or openai-responses.
	API string `yaml:"api"`
	// Its address. It may be left out for the API's maker, or under a well-known name such as ollama.
	BaseURL string `yaml:"base_url"`
	// The environment variable that holds its key, if it needs one.
	APIKeyEnv string `yaml:"api_key_env"`
	// Headers for each request.
	Headers map[string]string `yaml:"headers"`
	// More headers, each with the environment variable that holds its value.
	HeadersEnv map[string]string `yaml:"headers_env"`
	// A model to add to the provider's own list, or what to change about one.
	Models map[string]Limits `yaml:"models"`
}

// Limits is what config.yaml says of a model. What is zero comes from the provider, or stays unknown.
type Limits struct {
	// How many tokens its context holds.
	ContextWindow int64 `yaml:"context_window"`
	// The most tokens in one answer.
	MaxOutput int64 `yaml:"max_output"`
	// What a million tokens cost, in US dollars. Without it, a session has no cost.
	Price Price `yaml:"price"`
}

// Price is in US dollars for a million tokens. Cached tokens without a price cost as much as input.
type Price struct {
	// The price of input.
	Input float64 `yaml:"input"`
	// The price of output.
	Output float64 `yaml:"output"`
	// The price of input that is read from the cache. The default is that of input.
	CacheRead float64 `yaml:"cache_read"`
	// The price of input that is written to the cache. The default is that of input.
	CacheWrite float64 `yaml:"cache_write"`
}

// usage counts a request's tokens. Those read from and written to the cache are part of input.
type usage struct{ input, cacheRead, cacheWrite, output int64 }

func (p Price) of(u usage) float64 {
	return (float64(max(0, u.input-u.cacheRead-u.cacheWrite))*p.Input +
		float64(u.cacheRead)*cmp.Or(p.CacheRead, p.Input) +
		float64(u.cacheWrite)*cmp.Or(p.CacheWrite, p.Input) +
		float64(u.output)*p.Output) / 1e6
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Check returns the first fault in c, and the YAML keys that lead to it.
func (c Config) Check() (keys []string, err error) {
	if !slices.Contains([]string{Anthropic, Chat, Responses}, c.API) {
		return []string{"api"}, fmt.Errorf("api must be %s (Chat Completions), %s or %s", Chat, Responses, Anthropic)
	}
	if c.BaseURL != "" && !isAddress(c.BaseURL) {
		return []string{"base_url"}, errors.New(
			"the address must look like http://127.0.0.1:11434/v1, with no password or query")
	}
	if c.APIKeyEnv != "" && !variableName.MatchString(c.APIKeyEnv) {
		return []string{"api_key_env"}, errors.New("api_key_env must be the name of an environment variable, not a key")
	}
	if keys, err := c.checkHeaders(); err != nil {
		return keys, err
	}
	for _, name := range slices.Sorted(maps.Keys(c.Models)) {
		switch m := c.Models[name]; {
		case strings.TrimSpace(name) == "":
			return []string{"models"}, errors.New("a model needs a name")
		case m.ContextWindow < 0:
			return []string{"models", name, "context_window"}, errors.New("context_window cannot be negative")
		case m.MaxOutput < 0:
			return []string{"models", name, "max_output"}, errors.New("max_output cannot be negative")
		case !m.Price.valid():
			return []string{"models", name, "price"}, errors.New("a price is in US dollars for a million tokens, from 0 up")
		}
	}
	return nil, nil
}

// valid also refuses YAML's .inf and .nan, as JSON could not carry the cost.
func (p Price) valid() bool {
	return min(p.Input, p.Output, p.CacheRead, p.CacheWrite) >= 0 && p.Input+p.Output+p.CacheRead+p.CacheWrite < 1e9
}

// isAddress refuses the parts of a URL that could hold a secret, because addresses are shown.
func isAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" &&
		u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

// preset is a well-known provider.
type preset struct{ api, address, keyVariable, addressVariable string }

func presets() map[string]preset {
	return map[string]preset{
		"anthropic":  {Anthropic, "https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
		"openai":     {Responses, "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"},
		"openrouter": {Chat, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", ""},
		"ollama":     {Chat, "http://127.0.0.1:11434/v1", "", ""},
		"llamacpp":   {Chat, "http://127.0.0.1:8080/v1", "", ""},
	}
}
