const isOneCharacter = (text: string): boolean => [...text].length === 1;

/** The cases of a character that are one character too, so that `?` keeps its meaning. */
export function casesOf(character: string): string[] {
  const upper = character.toUpperCase();
  return [upper.toLowerCase(), character.toLowerCase(), character, upper].filter(isOneCharacter);
}

/** The form in which paths are compared. */
export function fold(text: string): string {
  if (text.length === 1 && text < '\x80') return text.toLowerCase();
  return /^[ -~]*$/.test(text)
    ? text.toLowerCase()
    : text.replace(/./gsu, (character) => casesOf(character)[0]!);
}
