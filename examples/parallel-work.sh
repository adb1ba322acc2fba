#!/usr/bin/env bash
# Parallel work: two workers take three tasks that share a file, and land them. A third worker is killed on the way.
# It also needs git and the agent-mail command, and works in a scratch repository.
source "$(dirname "$0")/common.sh"
export AGENT_MAIL_URL=$URL AGENT_MAIL_PROJECT=$PROJECT
export GIT_{AUTHOR,COMMITTER}_NAME=Example GIT_{AUTHOR,COMMITTER}_EMAIL=example@example.com

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache
cd "$scratch"
git init -q -b main shop
echo '{"repo": "shop", "check": "test -s CHANGELOG.md"}' >shop/.agent-mail.json
echo 'CHANGELOG.md merge=union' >shop/.gitattributes
echo '# Changes' >shop/CHANGELOG.md
git -C shop add .
git -C shop commit -qm Begin

# claim AGENT: gives the part that it is to work on, and the id of that task.
claim() {
  post tasks/claim "{\"agent_name\": \"$1\", \"wait\": 1}" | jq -r '.task // empty | "\(.paths[0]) \(.id)"'
}

all_done() {
  get tasks "ids=$ids" | jq -e 'all(.tasks[]; .state == "done")' >/dev/null
}

worker() {
  cd "$1"
  until all_done; do
    read -r part id < <(claim "$1") || continue
    git switch -qc "task-$id" main
    mkdir "$part"
    echo search >"$part/search.txt"
    echo "- Search in $part" >>CHANGELOG.md
    git add .
    git commit -qm "Add search to $part"
    agent-mail land --as "$1" >/dev/null 2>&1
    agent-mail task finish "$id" Landed. --as "$1" >/dev/null
  done
}

# It works for ever, and calls often enough to be known alive.
doomed_worker() {
  post session/start '{"agent_name": "doomed", "idle_timeout_seconds": 2}' >/dev/null
  claim doomed >/dev/null
  while sleep 0.5; do post session/heartbeat '{"agent_name": "doomed"}' >/dev/null; done
}

coordinator() {
  get tasks "ids=$ids&wait=60" | jq -r '.tasks[] | "\(.subject): \(.state)"'
  get mail/inbox 'agent_name=coordinator&from=agent-mail' | jq -r '.messages[].subject'
}

start coordinator ann bob
for name in ann bob; do git -C shop worktree add -q --detach "../$name"; done
# All three need CHANGELOG.md. They share it, so nobody waits.
ids=$(for part in api web docs; do
  post tasks/create "{\"agent_name\": \"coordinator\", \"subject\": \"Add search to $part/\", \"paths\": [\"$part/\", \"CHANGELOG.md\"], \"exclusive\": false}"
done | jq -rs 'map(.task.id) | join(",")')

doomed_worker &
doomed=$!
disown
until get tasks 'state=claimed' | jq -e '.tasks[0]' >/dev/null; do sleep 0.1; done
kill -KILL "$doomed"

together coordinator 'worker ann' 'worker bob'
git -C shop show main:CHANGELOG.md | sed -n 's/^- /On main: /p'
