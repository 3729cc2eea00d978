package policy

import (
	"regexp"
	"slices"
	"strings"
)

// Lists of names, each with a space on both sides.
const (
	shells = " sh bash zsh dash ash ksh mksh fish csh tcsh rbash "
	// wrappers run the command that follows their options, or for operandWrappers an operand too.
	wrappers = " env sudo doas pkexec su runuser xargs parallel timeout gtimeout command builtin exec eval nice ionice nohup setsid stdbuf time watch" +
		" strace ltrace valgrind unbuffer caffeinate arch busybox toybox unshare nsenter setpriv prlimit chrt fakeroot firejail bwrap systemd-run" +
		" xvfb-run entr noglob nocorrect repeat coproc - trap cmd powershell pwsh wsl start" + operandWrappers
	operandWrappers = " ssh flock chroot taskset script sg su runuser setarch "
	// builtins change what the rest of a line means, or evaluate their arguments.
	builtins = " . source alias unalias hash enable set shopt setopt unsetopt emulate unset export declare typeset local readonly integer float let read" +
		" readarray mapfile getopts pushd popd chdir umask ulimit bind complete compgen fc r history autoload zmodload print wait "
	interpreters = " python pypy node nodejs deno bun tsx ts-node ruby perl php lua luajit rscript osascript tclsh expect julia "
	// readers change no file and run no program, unless riskyOption says so.
	readers = " cat head tail wc ls stat file du df tree pwd echo printf true false test [ grep egrep fgrep rg find fd diff cmp cut tr nl sort" +
		" jq which type basename dirname realpath readlink sleep cd "
	// inert programs take no command as an argument, unless riskyOption says so.
	inert = readers + "git man mkdir touch rm cp mv tee "
)

func listed(list, name string) bool {
	return !strings.Contains(name, " ") && strings.Contains(list, " "+name+" ")
}

var versioned = regexp.MustCompile(`^(python|pypy|pip|ruby|perl|php|lua|node|bash|zsh)-?[\d.]+$`)

// programOf returns the name by which a program is known, however it was spelled.
func programOf(text string) string {
	name := strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:])
	// A runner takes a version, as in npx wrangler@3.
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	if m := versioned.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	return name
}

func isOption(text string) bool { return len(text) > 1 && (text[0] == '-' || text[0] == '+') }

// runnerLength returns how many leading words make up a runner, such as "uv run", or 0. Unlike a
// wrapper, a runner is how a project's tools are started, so a rule may allow it together with the tool.
func runnerLength(words []string) int {
	program := programOf(words[0])
	if listed(" npx pnpx bunx uvx ", program) {
		return 1
	}
	subcommands := map[string]string{
		"npm": " exec x ", "pnpm": " exec dlx ", "yarn": " exec dlx ", "bun": " x exec ", "uv": " run ", "poetry": " run ", "pipenv": " run ",
		"pdm": " run ", "hatch": " run ", "pipx": " run ", "conda": " run ", "bundle": " exec ", "mise": " exec x ", "direnv": " exec ",
	}[program]
	for i := 1; i < len(words); i++ {
		if listed(subcommands, words[i]) {
			return i + 1
		}
		if !isOption(words[i]) && !isOption(words[i-1]) {
			break
		}
	}
	return 0
}

// subcommand returns the index of git's subcommand, or len(words).
func subcommand(words []string) int {
	i := 1
	for ; i < len(words) && isOption(words[i]); i++ {
		if listed(" -c -C --git-dir --work-tree --namespace --config-env ", words[i]) {
			i++
		}
	}
	return min(i, len(words))
}

// riskyOptions returns the options, and git's and go's words, with which a program runs another, writes a
// file of the caller's choosing, or works on another project.
func riskyOptions(program, sub string) string {
	const javascript = "--script-shell --node-options --prefix --userconfig --globalconfig --dir --cwd --call --require --import --loader --use-yarnrc -C"
	return "--output --output-file --outputFile --exec " + map[string]string{
		"git": "--upload-pack --receive-pack --ext-diff --open-files-in-pager --output-directory --extcmd --unsafe-paths " + map[string]string{
			"rebase": "-x", "grep": "-O", "clone": "-u -c --config --template", "init": "--template", "archive": "-o --remote", "format-patch": "-o",
			"submodule": "foreach", "bisect": "run", "ls-remote": "-u", "config": "config", "difftool": "difftool", "mergetool": "mergetool",
			"filter-branch": "filter-branch", "send-email": "send-email", "for-each-repo": "for-each-repo",
		}[sub],
		"go": "-exec -toolexec -vettool -fixtool -overlay -modfile -ldflags -gcflags -asmflags -gccgoflags -compiler -o -C -outputdir -pkgdir -coverprofile" +
			" -cpuprofile -memprofile -blockprofile -mutexprofile -trace -testlogfile -gocoverdir -fuzzcachedir -debug-trace -debug-actiongraph -debug-runtime-trace -w",
		"cargo": "--config -Z -C --manifest-path --target-dir --logfile", "make": "-f -C -E --file --makefile --directory --eval",
		"npm": javascript, "pnpm": javascript, "yarn": javascript,
		"pytest": "-p -c -o --override-ini --config-file --basetemp --junitxml --junit-xml --log-file --debug --rootdir --pastebin",
		"rspec":  "-o -r -O --out --require --options --deprecation-out",
		"find":   "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls", "fd": "-x -X --exec-batch",
		"rg": "--pre --hostname-bin", "sort": "-o --compress-program", "tree": "-o -R", "file": "-C --compile",
		"tar":   "-I -F --to-command --use-compress-program --checkpoint-action --info-script --new-volume-script --rsh-command",
		"rsync": "-e --rsh --rsync-path", "scp": "-S -o -F", "zip": "-T --unzip-command", "man": "-P -H --pager --html",
		"curl": "-o -O -K -T -D -c --config --upload-file --remote-name --dump-header --cookie-jar", "wget": "-O -e --output-document --execute --use-askpass",
		"printf": "-v", "test": "-v", "[": "-v", "sed": "-i -f --in-place --file --expression", "awk": "-f -e -i -l -E --file --source --include --load",
	}[program]
}

// isSpelling reports whether an argument gives an option: alone, with a value, shortened, or among other letters.
func isSpelling(argument, option string) bool {
	name, _, _ := strings.Cut(argument, "=")
	switch {
	case !isOption(option) || !isOption(name):
		return argument == option
	case strings.HasPrefix(option, "--"):
		return len(name) > 2 && strings.HasPrefix(option, name)
	case len(option) == 2:
		return name[1] != '-' && strings.Contains(name[1:], option[1:])
	}
	return name == option
}

var (
	sedPrints    = regexp.MustCompile(`^(((\d+|\$|/[\w .^$*-]*/)(,(\+?\d+|\$|/[\w .^$*-]*/))?)?([pdq]|s/[\w .^$*-]*/[\w .&-]*/g?)(; ?|$))+$`)
	awkActs      = regexp.MustCompile(`system|getline|[|>@]`)
	evaluated    = regexp.MustCompile("\\$\\(|`|%[-+ #\\d.*hlLjzt]*n")
	inlineOption = regexp.MustCompile(`^(-[A-Za-z]*[ceEpr]|--(eval|print|require|import|loader)|eval$)`)
)

// riskyOption returns the first argument, from an index on, that makes a command do more than its name says.
func riskyOption(words []string, from int) (string, bool) {
	program, sub, operand := programOf(words[0]), "", subcommand(words)
	if listed(interpreters, program) && len(words) > 2 && words[1] == "-m" {
		return riskyOption(words[2:], from-2)
	}
	if listed(" gawk mawk nawk gsed gmake gfind gtar ", program) {
		program = program[1:]
	}
	if operand < len(words) {
		sub = words[operand]
	}
	options := strings.Fields(riskyOptions(program, sub))
	for i := max(from, 1); i < len(words); i++ {
		argument := words[i]
		risky := slices.ContainsFunc(options, func(option string) bool { return isSpelling(argument, option) })
		switch program {
		case "git":
			risky = risky || i < operand && !listed(" --no-pager -P --version ", argument) || strings.HasPrefix(argument, "ext::")
		case "go":
			// Its options are never run together, take one dash or two, and go to a test with or without "test.".
			name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(argument, "-"), "test."), "=")
			risky = isOption(argument) && slices.Contains(options, "-"+name)
		case "npm", "pnpm", "yarn":
			// A long option may have any number of dashes, and pnpm's --config.NAME sets any setting.
			long := "--" + strings.TrimLeft(argument, "-")
			risky = risky || isOption(argument) && (strings.HasPrefix(long, "--config.") || len(argument) > 2 && slices.ContainsFunc(options, func(option string) bool { return isSpelling(long, option) }))
		case "uniq", "xxd":
			// Whatever follows their first operand may be the file to write.
			risky = risky || argument == "--" || slices.ContainsFunc(words[1:i], func(text string) bool { return !isOption(text) })
		case "make":
			risky = risky || strings.Contains(argument, "=") && !isOption(argument)
		case "sed":
			risky = risky || isOption(argument) && !listed(" -n -E -r ", argument) || i == operand && !sedPrints.MatchString(argument)
		case "awk":
			risky = risky || awkActs.MatchString(argument)
		case "printf", "test", "[":
			risky = risky || evaluated.MatchString(argument)
		default:
			risky = risky || listed(interpreters, program) && inlineOption.MatchString(argument) && (i <= operand || isOption(words[1]))
		}
		if risky {
			return argument, true
		}
	}
	return "", false
}
