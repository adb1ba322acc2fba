#!/usr/bin/env bash
# Review: the reviewer sends the work back once. The release waits for its approval, and nobody relays anything.
source "$(dirname "$0")/common.sh"

claim() {
  post tasks/claim "{\"agent_name\": \"$1\", \"wait\": 60}"
}

# finish AGENT CLAIM MEMBERS
finish() {
  post tasks/finish "{\"agent_name\": \"$1\", \"task_id\": $(jq -e .task.id <<<"$2"), $3}" >/dev/null
}

author() {
  work=$(claim author)
  finish author "$work" '"branch": "login", "commit": "1111111"'
  work=$(claim author)
  jq -r '.earlier[-1] | "\(.agent_name) asked: \(.body_md)"' <<<"$work"
  finish author "$work" '"branch": "login", "commit": "2222222"'
  claim author | jq -r '"\(.task.subject) builds on \(.builds_on[0].commit)"'
}

reviewer() {
  for verdict in request_changes approve; do
    review=$(claim reviewer)
    jq -r --arg verdict $verdict '"\(.builds_on[0].commit): \($verdict)"' <<<"$review"
    notes=$([ $verdict = approve ] && echo 'Good.' || echo 'Close the handle.')
    finish reviewer "$review" "\"verdict\": \"$verdict\", \"body_md\": \"$notes\""
  done
}

start lead author reviewer
post tasks/plan '{"agent_name": "lead", "tasks": [
  {"key": "login", "subject": "Login", "to": "author"},
  {"subject": "Review the login", "reviews": "login"},
  {"subject": "Release", "after": ["login"], "to": "author"}
]}' >/dev/null
together author reviewer
