import fc from 'fast-check';

export const FUZZ_RUNS = Number(process.env.FUZZ_RUNS ?? 25);

/** Texts of up to `most` of these pieces. */
export const madeOf = (pieces, most) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: most }).map((some) => some.join(''));
