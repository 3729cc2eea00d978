package teams

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

// passedOn is how much of a step's output another is given.
const passedOn = 24 << 10

// What the operator can tell a run that cannot go on by itself.
const (
	again = "Try again"
	goOn  = "Go on to the next step"
	stop  = "Stop the run"
)

func ofKind(steps []sessions.Step, kind sessions.StepKind) []sessions.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s sessions.Step) bool { return s.Kind != kind })
}

// mix gives each agent the task, and runs every gate on what each has made. It fails if none of them got through.
func (r *run) mix() error {
	agents := ofKind(r.plan.Steps, sessions.AgentStep)
	if len(agents) == 0 {
		agents = []sessions.Step{{}}
	}
	results, err := together(r.Log, agents, func(step sessions.Step) (done result, err error) {
		if step.Name != "" {
			done, err = r.work(step, "")
			if err != nil || done.outcome == failure {
				return done, err
			}
		}
		var failed []string
		for _, gate := range ofKind(r.plan.Steps, sessions.GateStep) {
			r.awaitOwnWork(r.plan.Members[step.Worker])
			checked, err := r.gate(gate, step.Name)
			if err != nil {
				return done, err
			} else if checked.outcome != pass {
				failed = append(failed, gate.Name)
			}
		}
		if failed != nil {
			return result{step.Name, fail, "failed " + strings.Join(failed, ", ")}, nil
		}
		return result{step: step.Name, outcome: pass}, nil
	})
	if err != nil {
		return err
	}
	if err := r.confirm(results); err != nil || slices.ContainsFunc(results, result.passed) {
		return err
	}
	var lines []string
	for _, done := range results {
		lines = append(lines, cmp.Or(done.step, "The workspace")+": "+sessions.Cut(done.output, summaryBytes))
	}
	return errors.New("no result got through. " + strings.Join(lines, "; "))
}

// workflow follows the steps' outcomes. What made it leave the straight path is told to the next agent.
func (r *run) workflow() error {
	steps, taken, news := r.plan.Steps, map[[2]string]int{}, ""
	for i := 0; i < len(steps); {
		step := steps[i]
		r.awaitOwnWork("")
		done, err := r.step(step, news)
		if err != nil {
			return err
		}
		if agents := ofKind(flatten(steps[i:i+1]), sessions.AgentStep); len(agents) > 0 && done.outcome != failure {
			news = ""
			r.told = r.reached(agents[0].Name, "").StartedAt
		}
		jump, mapped := step.On[done.outcome]
		if done.outcome != step.Outcomes[0] && (mapped || done.outcome != failure) {
			news += fmt.Sprintf("The step %q ended with %q. It said:\n%s\n\n", step.Name, done.outcome, shorten(done.output))
		}
		taken[[2]string{step.Name, done.outcome}]++
		choice := again
		switch used := taken[[2]string{step.Name, done.outcome}]; {
		case !mapped && done.outcome == step.Outcomes[0]:
			choice = goOn
		case !mapped && done.outcome == failure:
			jump.Goto = step.Name
			choice, err = r.consult(step, fmt.Sprintf("The step %s could not be done: %s", step.Name, sessions.Cut(done.output, 1000)), &news)
		case !mapped || jump.Goto == fail:
			return fmt.Errorf("the step %s ended with %s", step.Name, done.outcome)
		case jump.Budget > 0 && used > jump.Budget:
			problem := fmt.Sprintf("The step %s has ended with %s %d times, which is past its budget of %d for going to %s.",
				step.Name, done.outcome, used, jump.Budget, jump.Goto)
			choice, err = r.consult(step, problem, &news)
		}
		switch {
		case err != nil:
			return err
		case choice == stop:
			return fmt.Errorf("the run was given up at the step %s", step.Name)
		case choice == goOn:
			i++
		case jump.Goto == end:
			return nil
		default:
			i = indexOf(steps, jump.Goto)
		}
	}
	return nil
}

// shorten keeps the start and the end, where a test runner says what failed.
func shorten(output string) string {
	if len(output) <= passedOn {
		return output
	}
	return sessions.Cut(output, passedOn/3) + "\n[…]\n" + strings.ToValidUTF8(output[len(output)-passedOn*2/3:], "")
}

func (r *run) step(step sessions.Step, news string) (result, error) {
	switch step.Kind {
	case sessions.AgentStep:
		return r.work(step, news)
	case sessions.GateStep:
		return r.gate(step, "")
	case sessions.ApprovalStep:
		return r.approval(step)
	}
	results, err := together(r.Log, step.Parallel, func(inner sessions.Step) (result, error) { return r.step(inner, news) })
	group := result{step: step.Name, outcome: pass}
	for i, done := range results {
		if done.outcome != step.Parallel[i].Outcomes[0] {
			if group.outcome == pass {
				group.outcome, group.output = fail, ""
			}
		} else if group.outcome == fail {
			continue
		}
		group.output += fmt.Sprintf("%s: %s\n%s\n\n", done.step, done.outcome, shorten(done.output))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last[strings.ToLower(step.Name)] = group
	return group, err
}

// fill puts values in a prompt's placeholders, in one pass, so that no output is searched for more. A step that has not run is empty.
func (r *run) fill(prompt, task string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return placeholder.ReplaceAllStringFunc(prompt, func(found string) string {
		name := placeholder.FindStringSubmatch(found)[1]
		switch field := stepField.FindStringSubmatch(name); {
		case name == "task":
			return task
		case field == nil:
			return r.folder(name)
		case field[2] == "outcome":
			return r.last[strings.ToLower(field[1])].outcome
		default:
			return shorten(r.last[strings.ToLower(field[1])].output)
		}
	})
}

func (r *run) approval(step sessions.Step) (result, error) {
	return r.attempt(sessions.Attempt{Step: step.Name, Kind: step.Kind}, step.Name, func(s *slot) (string, string, error) {
		prompt := r.fill(cmp.Or(step.Prompt, "Go on past the step "+step.Name+"?\n{{task}}"), r.plan.Task)
		title, details, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
		tool := described(title, "details", strings.TrimSpace(details))
		answer, err := r.ask(r.ctx, agent.Request{Kind: sessions.ApprovalKind, CallID: s.key, Title: title, Tool: tool})
		if answer.Status == sessions.Approved {
			return step.Outcomes[0], answer.Feedback, err
		}
		return step.Outcomes[1], cmp.Or(answer.Feedback, "It was "+string(answer.Status)+", with no note."), err
	})
}

// consult asks the operator how to go on. What they answer in their own words means to try again, and is added to the news.
func (r *run) consult(step sessions.Step, problem string, news *string) (string, error) {
	question := sessions.Attempt{Step: step.Name + "?", Kind: sessions.QuestionStep}
	done, err := r.attempt(question, problem, func(s *slot) (string, string, error) {
		options := []sessions.Option{{Label: again}, {Label: goOn}, {Label: stop}}
		answer, err := r.ask(r.ctx, agent.Request{Kind: sessions.QuestionKind, CallID: s.key, Title: problem, Questions: []sessions.Question{
			{ID: "next", Text: problem + "\nHow should the run go on?", Options: options, Required: true, FreeText: true},
		}})
		choice, notes := again, []string{answer.Feedback}
		for _, said := range answer.Answers["next"] {
			if slices.Contains(options, sessions.Option{Label: said}) {
				choice = said
			} else {
				notes = append(notes, said)
			}
		}
		if answer.Status != sessions.Approved {
			choice = stop
		}
		return choice, strings.TrimSpace(strings.Join(notes, "\n")), err
	})
	if done.output != "" {
		*news += "The operator says: " + done.output + "\n\n"
	}
	return done.outcome, err
}
