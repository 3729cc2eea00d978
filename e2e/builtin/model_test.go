package builtin

import (
	"os"
	"strings"
	"testing"

	"switchboard/e2e/doubles/modeltest"
	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// changeDefault makes a provider that has heard nothing the machine's default.
func (r *rig) changeDefault() *modeltest.Server {
	other := modeltest.New(r.t, func(modeltest.Request) reply { return reply{Text: "from the other"} })
	file := r.machine.Home.ConfigFile()
	config, err := os.ReadFile(file)
	must(r.t, err)
	changed := strings.Replace(string(config), "default_model: anthropic/m", "default_model: other/m", 1)
	changed = strings.Replace(changed, "providers:\n", "providers:\n"+other.Config("other", "openai"), 1)
	must(r.t, os.WriteFile(file, []byte(changed), 0o600))
	harness.Get[any](r.Operator, "config/reload", params{})
	return other
}

func (r *rig) model() string {
	return harness.Get[struct{ Session sessions.Session }](r.Operator, "session/get", r.With()).Session.Model
}

func TestASessionKeepsItsModel(t *testing.T) {
	r := begin(t, 100_000, "")
	r.Run("the private plan")
	equal(t, "the session's model", r.model(), "anthropic/m")
	other := r.changeDefault()

	r.Run("after a new default")
	r.Do("session/ask", params{"question": "what now?"})
	r.Made("session/clone", r.With()).Run("in a clone")
	r.machine.Stop()
	r.Operator = r.machine.StartHere("laptop").Connect()
	r.Run("after a restart")
	contains(t, r.heard(), "after a restart")
	equal(t, "requests to the other provider", len(other.Requests()), 0)

	r.Create("builtin").Run("in a new session")
	equal(t, "requests of a new session", len(other.Requests()), 1)
	r.Do("session/update", params{"model": ""})
	equal(t, "the model after a person chose the default", r.model(), "other/m")
	r.Run("moved on purpose")
	equal(t, "requests after that", len(other.Requests()), 2)
}

func TestOneTurnsModelIsNotKept(t *testing.T) {
	r := begin(t, 100_000, "")
	r.Run("once", params{"options": params{"model": "openai/m"}})
	r.Run("again")
	equal(t, "the session's model", r.model(), "anthropic/m")
}
