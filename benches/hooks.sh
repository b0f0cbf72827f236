#!/usr/bin/env bash
# Times each hook beside `git status`, in a scratch repository. It needs hyperfine.
# Usage: benches/hooks.sh PATH-TO-HARNESS [FILES]
set -euo pipefail
PATH="$(dirname "$(realpath "$1")"):$PATH"
files="${2:-5000}"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" GIT_CONFIG_NOSYSTEM=1
git init -qb main "$scratch/repo"
cd "$scratch/repo"
for folder in $(seq $((files / 50))); do
    mkdir -p "src/$folder"
    for file in $(seq 50); do echo "$folder $file" > "src/$folder/$file"; done
done
printf '[checks.test]\nrun = "true"\n' > harness.toml
git add -A
git -c user.name=dev -c user.email=dev@example.invalid -c gc.auto=0 commit -qm Begin
sleep 1 # Git reads files that are as new as its index.
git status > /dev/null

payload() { printf '{"session_id":"s","cwd":"%s",%s}' "$PWD" "$1" > "$scratch/payload"; }
median() {
    hyperfine --warmup 3 --runs 30 --export-csv "$scratch/times" "$1 < ~/payload" &> /dev/null
    awk -F, 'NR == 2 { printf "%.1f", $4 * 1000 }' "$scratch/times"
}
hook() {
    payload "$2"
    status="$(median 'git status --porcelain')"
    limit="$(awk "BEGIN { print 1.5 * $status + 5 }")"
    printf '%-34s %7s ms   (git status %s, limit %s)\n' "$1" "$(median 'harness hook claude')" "$status" "$limit"
}
prompt='"hook_event_name":"UserPromptSubmit","prompt":"Go on."'
stop() { printf '"hook_event_name":"Stop","last_assistant_message":"%s"' "$1"; }

hook "tool call" '"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"cargo test"}'
hook "prompt, no task" "$prompt"
hook "stop, nothing changed" "$(stop 'Have a look.')"
echo edit >> src/1/1
hook "stop, a light change" "$(stop 'Have a look.')"
harness start --kind refactor --title Tidy --scope src/1/1 > /dev/null
harness verify > /dev/null
hook "prompt, in a task" "$prompt"
hook "stop, in a task" "$(stop 'Have a look.')"
hook "stop, in a task, with a claim" "$(stop 'All tests pass.')"
