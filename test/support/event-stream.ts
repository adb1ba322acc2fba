import { createParser } from 'eventsource-parser';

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
  const parser = createParser({
    onEvent: ({ id, data }) => events.push({ id: Number(id), ...JSON.parse(data) }),
  });
  const read = async () => {
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) parser.feed(text);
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
