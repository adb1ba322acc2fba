# Sourced by each example. It needs curl, jq and a running service.
set -euo pipefail

URL=${AGENT_MAIL_URL:-http://localhost:3847}
PROJECT=${AGENT_MAIL_PROJECT:-/examples/$(basename "$0" .sh)-$$}

# post ROUTE JSON
post() {
  jq --arg project "$PROJECT" '.project_path = $project' <<<"$2" |
    curl -sS --fail-with-body "$URL/api/$1" --data-binary @-
}

# get ROUTE QUERY
get() {
  curl -sS --fail-with-body -G "$URL/api/$1" --data-urlencode "project_path=$PROJECT" -d "${2:-}"
}

start() {
  for agent in "$@"; do
    post session/start "{\"agent_name\": \"$agent\"}" >/dev/null
  done
}

# together COMMAND...: runs each as an agent of its own, and fails if any of them does.
together() {
  local pids=() command pid
  for command in "$@"; do
    $command &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
}
