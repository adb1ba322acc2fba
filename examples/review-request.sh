#!/usr/bin/env bash
# Review request: the author waits for both reviewers, then reads what is still open.
source "$(dirname "$0")/common.sh"

author() {
  id=$(post mail/send '{"sender_name": "author", "to": ["security", "style"], "subject": "Review src/auth/login.ts", "ack_required": true}' | jq .message.id)
  get "mail/messages/$id" wait=60 | jq -e '.timed_out | not' >/dev/null
  get "mail/thread/$id/summary" | jq -r '.action_items[] | "to do: \(.text)"'
}

# Reading code needs no reservation. The ack comes last, and so means "reviewed".
reviewer() {
  id=$(get mail/inbox "agent_name=$1&wait=60" | jq -e '.messages[0].id')
  post mail/reply "{\"sender_name\": \"$1\", \"message_id\": $id, \"body_md\": \"- [ ] Mend the $1 findings\"}" >/dev/null
  post mail/ack "{\"agent_name\": \"$1\", \"message_id\": $id}" >/dev/null
}

start author security style
together author 'reviewer security' 'reviewer style'
