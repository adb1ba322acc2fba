/** The lines of an export of a new project with these events, each `[type, data, at]`. */
export function* exportOf(path, events) {
  const all = [['project.created', { name: path, is_repo: false }, events[0][2]], ...events];
  yield `${JSON.stringify({ format: 'agent-mail-export', version: 1, project: path, events: all.length })}\n`;
  for (const [index, [type, data, at]] of all.entries())
    yield `${JSON.stringify({ seq: index + 1, type, version: 1, at, agent_name: null, data })}\n`;
}
