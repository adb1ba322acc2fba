#!/usr/bin/env bash
# Task handoff: the files pass from builder to tester, and a third agent cannot get in between.
source "$(dirname "$0")/common.sh"

builder() {
  sleep 1 # the work
  post files/handoff '{"agent_name": "builder", "to": "tester", "subject": "Login is ready", "branch": "login"}' |
    jq -r '"builder handed off \(.reservations[].path)"'
}

tester() {
  id=$(get mail/inbox 'agent_name=tester&wait=60' | jq -e '.messages[0].id')
  post mail/ack "{\"agent_name\": \"tester\", \"message_id\": $id}" >/dev/null
  get files/reservations agent_name=tester | jq -r '"tester holds \(.reservations[].path)"'
  post files/release '{"agent_name": "tester"}' >/dev/null
}

bystander() {
  post files/reserve '{"agent_name": "bystander", "paths": "src/auth/login.ts", "wait": 60}' |
    jq -r '"bystander got \(.reservations[].path) afterwards"'
}

start builder tester bystander
post files/reserve '{"agent_name": "builder", "paths": "src/auth/", "reason": "Login"}' >/dev/null
together builder tester bystander
