package model

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/sessions/protocol"
)

// provider is safe for concurrent use. A change of its settings makes a new one.
type provider struct {
	name, api, address, key string
	// keyVariable is where the key is expected, unless it was saved or none is needed.
	keyVariable string
	// headers go with every request, by their names in lower case. headerVariables says where some of them came from.
	headers, headerVariables map[string]string
	source                   protocol.ProviderSource
	configured               map[string]Limits
	client                   *http.Client

	// refused is a set of what the provider would not take, so that it is not sent again.
	refused sync.Map

	mu       sync.Mutex
	listed   map[string]listing // replaced whole, never changed
	listedAt time.Time
	// problem is why the models could not be listed.
	problem error
	// running holds the windows of the models that Ollama has loaded.
	running map[string]int64
}

func (r *Registry) newProvider(name string, source protocol.ProviderSource, config Config, key string) *provider {
	usual := presets()[name]
	// The usual variable's key belongs to one address only.
	home := strings.TrimRight(cmp.Or(os.Getenv(usual.addressVariable), usual.address), "/")
	maker := presets()["openai"].address
	if config.API == Anthropic {
		maker = presets()["anthropic"].address
	}
	p := &provider{
		name: name, api: config.API, source: source, configured: config.Models, client: r.client,
		address: strings.TrimRight(cmp.Or(config.BaseURL, home, maker), "/"), key: key,
		headers: config.headers(), headerVariables: config.HeadersEnv,
	}
	if key == "" {
		if p.keyVariable = config.APIKeyEnv; p.keyVariable == "" && p.address == home {
			p.keyVariable = usual.keyVariable
		}
		p.key = strings.TrimSpace(os.Getenv(p.keyVariable))
	}
	return p
}

func (p *provider) info() protocol.ProviderInfo {
	p.mu.Lock()
	defer p.mu.Unlock()
	info := protocol.ProviderInfo{
		Name: p.name, API: p.api, Source: p.source, HasKey: p.key != "", Headers: slices.Sorted(maps.Keys(p.headers)),
	}
	if isAddress(p.address) {
		info.BaseURL = p.address
	}
	switch variable := p.unsetHeaderVariable(); {
	case variable != "":
		info.Problem = "A header has no valid value. Set " + variable + ", and restart Switchboard."
	case p.problem != nil:
		info.Problem = p.problem.Error()
	case p.key == "" && p.keyVariable != "":
		info.Problem = "There is no key. " + p.keyAdvice()
	}
	return info
}

// listProblem returns why the models could not be listed, or nil.
func (p *provider) listProblem() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.problem
}

func (p *provider) keyAdvice() string {
	switch {
	case p.source == protocol.FromSettings:
		return "Enter a valid key under Models in Settings, or with `switchboard providers add " + p.name + "`."
	case p.keyVariable == "":
		return "Name the variable that holds its key with api_key_env in config.yaml."
	default:
		return "Set " + p.keyVariable + " to a valid key, and restart Switchboard."
	}
}

// is reports whether this is the well-known provider of that name, by its own name or by its host.
func (p *provider) is(name string) bool {
	return p.name == name || p.at(name)
}

// at reports whether requests go to the host of that well-known provider.
func (p *provider) at(name string) bool {
	own, err := url.Parse(p.address)
	usual, _ := url.Parse(presets()[name].address)
	return err == nil && own.Host == usual.Host
}

// under reports whether requests go to a host of that domain.
func (p *provider) under(domain string) bool {
	own, err := url.Parse(p.address)
	return err == nil && strings.HasSuffix("."+own.Hostname(), "."+domain)
}
