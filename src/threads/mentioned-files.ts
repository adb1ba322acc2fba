const LONGEST_PATH = 300;

/** Without a folder, only a familiar extension tells a file from `example.com` or `user.name`. */
const FAMILIAR_FILE =
  /^[\p{L}\p{N}_*.-]+\.(?:[cm]?[jt]sx?|json|ya?ml|toml|mdx?|txt|py|rb|go|rs|java|kt|swift|cs|cpp|hpp|[ch]|php|sql|sh|s?css|html|vue|svelte|xml|lock|proto|tf|ini|csv)$|^(?:Makefile|Dockerfile|\.env|\.gitignore)$/u;
const PRODUCT_NAME = /^(?:node|next|nest|vue|nuxt|express|react)\.js$/i;
const FAMILIAR_FOLDER =
  /^(?:\.{1,2}\/|(?:src|lib|app|apps|docs?|tests?|packages|scripts|bin|cmd|pkg|internal)\/)/;

const SEPARATOR = /[\s`"'<>|;，。、；：！？（）「」“”]+|,\s|\]\(/u;
/** Chinese puts no space between a sentence and a path. */
const LEADING_CHINESE = /^\p{sc=Han}+(?=[a-z.][\w.-]*\/)/iu;
const TRAILING_CHINESE = /(?<=\.[a-z]{1,6})\p{sc=Han}.*$/iu;

function trimPunctuation(token: string): string {
  return token
    .replace(LEADING_CHINESE, '')
    .replace(TRAILING_CHINESE, '')
    .replace(/(?<![.,:!?)])[.,:!?)]+$/, '')
    .replace(/^(\*\*|__)(.+)\1$/, (whole, _mark, inner: string) =>
      inner.startsWith('/') ? whole : inner,
    )
    .replace(/^[([](?![^/]*[)\]]\/)/, '')
    .replace(/(?<!:\d+)(:\d+)+$|#L\d+.*$/, '');
}

function isPath(token: string): boolean {
  if (/:\/\/|^www\.|\w@/.test(token) || !/\p{L}/u.test(token)) return false;
  if (!token.includes('/')) return FAMILIAR_FILE.test(token) && !PRODUCT_NAME.test(token);
  return FAMILIAR_FOLDER.test(token) || /\*|\/$|\.[a-z{][\w,}]*$/i.test(token);
}

/** The paths and patterns that prose names, in order. */
export function filesIn(prose: string): string[] {
  return prose
    .split(SEPARATOR)
    .filter((token) => token.length <= LONGEST_PATH)
    .map(trimPunctuation)
    .filter(isPath);
}
