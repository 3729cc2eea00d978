package model

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"switchboard/sessions/protocol"
)

const headerLimit = 32

var (
	headerName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
	headerValue = regexp.MustCompile(`^[ -~]+$`)
	// transportHeader matches the headers that describe a request's body and connection.
	transportHeader = regexp.MustCompile(
		`(?i)^(host|connection|upgrade|te|trailer|(accept|content|transfer)-encoding|content-(length|type))$`)
	// publicHeader matches those whose values are no secret, and may well occur in a project's files.
	publicHeader = regexp.MustCompile(`^(user-agent|(http-)?referer|x-(openrouter-)?title|anthropic-(beta|version))$`)
)

// checkHeaders returns the first fault, and the YAML keys that lead to it. It quotes no value, and no malformed
// name either, which may be a whole line with its value.
func (c Config) checkHeaders() ([]string, error) {
	if len(c.Headers)+len(c.HeadersEnv) > headerLimit {
		return []string{"headers"}, fmt.Errorf("a provider can have %d headers", headerLimit)
	}
	taken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if err := checkHeaderName(name, taken); err != nil {
			return []string{"headers"}, err
		}
		if !isHeaderValue(c.Headers[name]) {
			return []string{"headers", name}, fmt.Errorf("the header %s needs a value of one line of plain ASCII", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.HeadersEnv)) {
		if err := checkHeaderName(name, taken); err != nil {
			return []string{"headers_env"}, err
		}
		if !variableName.MatchString(c.HeadersEnv[name]) {
			return []string{"headers_env", name}, errors.New("give the name of an environment variable, not a value")
		}
	}
	return nil, nil
}

// checkHeaderName adds a valid name to those that are taken.
func checkHeaderName(name string, taken map[string]bool) error {
	switch {
	case !headerName.MatchString(name):
		return errors.New("a header's name is letters, digits, dots, dashes and underscores, with no colon")
	case transportHeader.MatchString(name):
		return fmt.Errorf("the header %s is set by Switchboard: leave it out", name)
	case taken[strings.ToLower(name)]:
		return fmt.Errorf("the header %s is given twice", name)
	}
	taken[strings.ToLower(name)] = true
	return nil
}

func isHeaderValue(value string) bool {
	const longest = 8 << 10
	return len(value) <= longest && headerValue.MatchString(strings.TrimSpace(value))
}

// headers returns those to send. One whose variable holds no valid value is left out.
func (c Config) headers() map[string]string {
	headers := changedHeaders(nil, c.Headers)
	for name, variable := range c.HeadersEnv {
		if value := os.Getenv(variable); isHeaderValue(value) {
			headers[strings.ToLower(name)] = strings.TrimSpace(value)
		}
	}
	return headers
}

// changedHeaders returns a copy of old with some changes, in which an empty value removes a header.
func changedHeaders(old, changes map[string]string) map[string]string {
	headers := map[string]string{}
	maps.Copy(headers, old)
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		value := strings.TrimSpace(changes[name])
		name = strings.ToLower(strings.TrimSpace(name))
		if value == "" {
			delete(headers, name)
		} else {
			headers[name] = value
		}
	}
	return headers
}

// unsetHeaderVariable returns a variable that should hold a header's value and does not, or "".
func (p *provider) unsetHeaderVariable() string {
	for _, name := range slices.Sorted(maps.Keys(p.headerVariables)) {
		if p.headers[strings.ToLower(name)] == "" {
			return p.headerVariables[name]
		}
	}
	return ""
}

// hideHeaders replaces the values that have some length, and the token in one such as "Bearer TOKEN".
func (p *provider) hideHeaders(text string, shortest int, replacement string) string {
	var secrets []string
	for name, value := range p.headers {
		if !publicHeader.MatchString(name) {
			token := value[strings.LastIndex(value, " ")+1:]
			secrets = append(secrets, value, token)
		}
	}
	// The longest goes first, since it may hold another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, replacement)
		}
	}
	return text
}

func (p *provider) headerAdvice(name string) string {
	if p.source == protocol.FromConfig {
		return "Set " + name + " under its headers in config.yaml."
	}
	return "Give it the header " + name + " under Models in Settings, or with `switchboard providers add " +
		p.name + " --header " + name + "`."
}
