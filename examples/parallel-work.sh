#!/usr/bin/env bash
# Parallel work: a coordinator puts up three tasks, and sleeps until all are done. One worker is killed on the way.
source "$(dirname "$0")/common.sh"

# claim AGENT: gives the id of the task that it got, whose files are then its own.
claim() {
  post tasks/claim "{\"agent_name\": \"$1\", \"wait\": 1}" | jq '.task.id // empty'
}

all_done() {
  get tasks "ids=$ids" | jq -e 'all(.tasks[]; .state == "done")' >/dev/null
}

worker() {
  until all_done; do
    id=$(claim "$1")
    if [ "$id" ]; then
      post tasks/finish "{\"agent_name\": \"$1\", \"task_id\": $id, \"body_md\": \"Merged.\"}" >/dev/null
    fi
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
# All three need CHANGELOG.md, so they are given out one at a time.
ids=$(for part in api web docs; do
  post tasks/create "{\"agent_name\": \"coordinator\", \"subject\": \"Add search to $part/\", \"paths\": [\"$part/\", \"CHANGELOG.md\"]}"
done | jq -rs 'map(.task.id) | join(",")')

doomed_worker &
doomed=$!
disown
until get tasks 'state=claimed' | jq -e '.tasks[0]' >/dev/null; do sleep 0.1; done
kill -KILL "$doomed"

together coordinator 'worker ann' 'worker bob'
