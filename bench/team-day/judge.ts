// Judges agent-mail's warnings of conflicts against what git would have done.

/** A warning may be about what was so this long before it was sent. */
export const LAG_MS = 15_000;

const SUBJECTS = {
  conflict:
    /^Your changes(?: on branch (?<aside>\S+))? will conflict with those of (?:(?<crowd>\d+) or more other branches|.*? \((?:branch (?<other>\S+)|\/.*?)\)): (?<files>.*)/,
  stale: /^\S+ has changed lines that you are changing(?: on branch (?<aside>\S+))?: (?<files>.*)/,
};

const rangesIn = (text = '') =>
  [...text.matchAll(/(\d+)(?:-(\d+))?/g)].map(([, first, last = first]) => [+first, +last]);

/** One for each file that a notice names. A notice that only says "also changed by" warns of nothing. */
function warningsIn(notices, { seatsByName, heard }) {
  return notices.flatMap(({ at, data: { id, to, subject } }) => {
    const kind = Object.keys(SUBJECTS).find((each) => SUBJECTS[each].test(subject));
    if (!kind) return [];
    const { files, aside, other, crowd = 1 } = SUBJECTS[kind].exec(subject).groups;
    const seat = seatsByName.get(to[0]);
    const shown = new RegExp(`#${id} (notice|from)`);
    const heardAt = heard.find((each) => each.seat === seat && shown.test(each.text))?.at;
    return [...files.matchAll(/(src\/\S+\.ts)(?: lines? ([\d, -]+))?/g)].map(([, path, lines]) => ({
      id,
      subject,
      kind,
      seat,
      aside,
      other,
      crowd: Number(crowd),
      path,
      ranges: rangesIn(lines),
      at: Date.parse(at),
      heardAt,
    }));
  });
}

/** Those of a series of states that held at some time in the last moments before `at`. */
const recent = (states, at) =>
  states.filter((each, place) => each.at <= at && !(states[place + 1]?.at < at - LAG_MS));

function versionsAt({ versions }, at, path) {
  const branches = [...new Set(versions.map(({ branch }) => branch))];
  return branches
    .flatMap((name) =>
      recent(
        versions.filter(({ branch }) => branch === name),
        at,
      ),
    )
    .filter(({ texts }) => path in texts)
    .map(({ texts, ...version }) => ({ ...version, path, text: texts[path] }));
}

/** The reader's branches of which a warning is true: git would stop in that file, in each range of lines that it names. */
async function branchesOfTruth(warning, day, merges) {
  const { kind, seat, aside, other, crowd, path, ranges, at } = warning;
  const versions = versionsAt(day, at, path);
  const isOwn = (each) => (aside ? each.branch === aside : each.seat === seat);
  const trueOf = [];
  for (const own of versions.filter(isOwn)) {
    const rivals =
      kind === 'stale'
        ? recent(day.main.tips, at)
        : versions.filter(({ branch }) => (other ? branch === other : branch !== own.branch));
    const [lines, branches] = [[], new Set()];
    for (const rival of rivals) {
      const found = await (kind === 'stale'
        ? merges.withTip(own, rival.commit)
        : merges.withOther(own, rival));
      lines.push(...found);
      if (found.length > 0) branches.add(rival.branch);
    }
    const length = own.text.split('\n').length;
    const isMet = ([first, last]) =>
      last <= length && lines.some((line) => first <= line && line <= last);
    if (branches.size >= crowd && ranges.every(isMet)) trueOf.push(own.branch);
  }
  return trueOf;
}

/** The agent must have been shown a true warning of this file, and of a branch that it met there, before it began the merge. */
async function wasWarned({ branch, path, at, landed }, warnings, merges) {
  const met = await merges.branchesIn(landed, path);
  return warnings.some(
    (each) =>
      each.trueOf.includes(branch) &&
      each.path === path &&
      each.heardAt < at &&
      (!each.other || met.includes(each.other)),
  );
}

export async function judge(day, notices, merges) {
  const warnings = warningsIn(notices, day);
  for (const warning of warnings) warning.trueOf = await branchesOfTruth(warning, day, merges);
  const conflicts = day.conflicts.filter(({ landed }) => landed);
  const unwarned = [];
  for (const conflict of conflicts)
    if (!(await wasWarned(conflict, warnings, merges))) unwarned.push(conflict);
  return {
    warnings,
    falseWarnings: warnings.filter(({ trueOf }) => trueOf.length === 0),
    conflicts,
    unwarned,
  };
}
