package demo

import (
	"strings"

	"switchboard/sessions"
)

// The demo's team run, whose roster and workflow are in the project.
const teamTask, teamWorkflow = "Add a way to whisper a greeting", "review"

// roleIn finds the part that a team's prompt gives its member.
func roleIn(prompt string) func(progress) reply {
	switch {
	case strings.HasPrefix(prompt, "Your peer reviewer,"):
		return func(progress) reply {
			return say("So that the wording stays in one place: it only lowers the voice of `greet.sh`.")
		}
	case !strings.Contains(prompt, teamTask):
	case strings.HasPrefix(prompt, "You are reviewer,"):
		return reviewWhisper
	case strings.HasPrefix(prompt, "You are writer,") && strings.Contains(prompt, "FAIL  got"):
		return mendWhisper
	case strings.HasPrefix(prompt, "You are writer,"):
		return writeWhisper
	}
	return nil
}

const lowerCase = "tr '[:upper:]' '[:lower:]'"

// writeWhisper overlooks what the gate will find.
func writeWhisper(so progress) reply {
	switch last := so.last(); {
	case last.Tool == "":
		return say(label+"A whisper is a greeting in small letters.",
			write("whisper.sh", "# Greets as greet.sh does, quietly.\ngreeting=\"$(bash greet.sh \"$@\" | "+lowerCase+")\"\necho \"$greeting\"\n"))
	case last.Failed:
		return say("I could not write `whisper.sh`.")
	}
	return say("I added `whisper.sh`.")
}

func mendWhisper(so progress) reply {
	switch last := so.last(); {
	case last.Tool == "":
		return say("The gate is right: nobody whispers an exclamation mark.",
			use("edit", map[string]any{"path": "whisper.sh", "old_string": `echo "$greeting"`, "new_string": `echo "${greeting%?}..."`}))
	case last.Failed:
		return say("I could not mend `whisper.sh`.")
	}
	return say("`whisper.sh` now trails off.")
}

func reviewWhisper(so progress) reply {
	switch so.last().Tool {
	case "":
		return say(label+"I will read the script, and ask its author about it.", read("whisper.sh"),
			use(sessions.AskPeer, map[string]any{"peer": "writer", "message": "Why does whisper.sh call greet.sh?"}))
	case sessions.AskPeer:
		return say("I have no more questions.", use(sessions.ReportOutcome, map[string]any{"outcome": "approve"}))
	}
	return say("The script is small, builds on the greeter, and passed the gate at its second attempt.")
}
