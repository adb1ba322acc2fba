export interface HttpRoute {
  method: 'GET' | 'POST';
  /** With `:field` where a field of the input goes in the path. */
  path: string;
}

/** Where a call goes. A GET carries all its fields there. */
export function addressOf({ method, path }: HttpRoute, input: object): string {
  const rest: Record<string, unknown> = { ...input };
  const filled = path.replace(/:(\w+)/g, (_, field: string) => {
    const value = String(rest[field]);
    delete rest[field];
    return encodeURIComponent(value.toWellFormed());
  });
  if (method === 'POST') return filled;
  const query = new URLSearchParams();
  for (const [field, value] of Object.entries(rest)) {
    for (const item of [value ?? []].flat())
      query.append(field, typeof item === 'string' ? item : JSON.stringify(item));
  }
  return `${filled}?${query.toString()}`;
}
