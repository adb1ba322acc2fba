/** Opens a project's event stream. `events` fills as they come; `ended` resolves when it closes. */
export async function openStream({ url, path, token }, query = {}, headers = {}) {
  const hangUp = new AbortController();
  const response = await fetch(
    `${url}/api/events/stream?${new URLSearchParams({ project_path: path, ...query })}`,
    {
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      signal: hangUp.signal,
    },
  );
  const events = [];
  const read = async () => {
    let rest = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const frames = (rest + text).split('\n\n');
      rest = frames.pop();
      for (const frame of frames) {
        const data = /^data: (.*)$/m.exec(frame)?.[1];
        if (data) events.push({ id: Number(/^id: (.*)$/m.exec(frame)[1]), ...JSON.parse(data) });
      }
    }
  };
  return {
    events,
    ended: read().then(
      () => 'closed',
      () => 'cut',
    ),
    close: () => hangUp.abort(),
  };
}
