const FILES_WITHOUT_EXTENSION =
  /^(?:(?:make|docker|container|jenkins|just|proc|gem|rake|pip)file|license|notice|readme|codeowners|\.(?:env|editorconfig|gitattributes|gitmodules|.*ignore|.*rc))$/is;

const CAPITALISED_WORD = /^\p{Lu}\p{Ll}[\p{L}\p{N}]*$/u;

function hasExtension(name: string): boolean {
  const outsideBrackets = name.replace(/\[[^\]]*(\]?)/g, (text, closed) => (closed ? '[]' : text));
  const dot = outsideBrackets.lastIndexOf('.');
  const extension = outsideBrackets.slice(dot + 1);
  return dot > 0 && extension !== '' && !CAPITALISED_WORD.test(extension);
}

/** With no file system to ask, a name that does not look like a file's may be a folder's. */
export function looksLikeFile(name: string): boolean {
  return hasExtension(name) || FILES_WITHOUT_EXTENSION.test(name);
}
