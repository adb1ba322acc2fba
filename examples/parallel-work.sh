#!/usr/bin/env bash
# Parallel work: a coordinator gives out three tasks, and sleeps until all three are reported.
source "$(dirname "$0")/common.sh"

coordinator() {
  for name in api web docs; do
    post mail/send "{\"sender_name\": \"coordinator\", \"to\": \"$name\", \"subject\": \"Add search to $name/\", \"thread_id\": \"search\"}" >/dev/null
  done
  get mail/inbox 'agent_name=coordinator&thread_id=search&min_count=3&wait=60' |
    jq -r '.messages[] | "\(.sender_name): \(.body_md)"'
}

worker() {
  id=$(get mail/inbox "agent_name=$1&wait=60" | jq -e '.messages[0].id')
  # All three need CHANGELOG.md, so they queue for it.
  post files/reserve "{\"agent_name\": \"$1\", \"paths\": [\"$1/\", \"CHANGELOG.md\"], \"wait\": 60}" >/dev/null
  post files/release "{\"agent_name\": \"$1\"}" >/dev/null
  post mail/reply "{\"sender_name\": \"$1\", \"message_id\": $id, \"body_md\": \"Merged.\", \"idempotency_key\": \"done-$id\"}" >/dev/null
}

start coordinator api web docs
together coordinator 'worker api' 'worker web' 'worker docs'
