const KINDS = {
  conflict:
    /^Your changes.* will conflict with those of .*?(\(branch (?<branch>\S+)\)|other branches): /,
  stale: /^\S+ has changed lines that you are changing/,
  unknown: /^Also changed by .*? \(branch (?<branch>\S+)\), /,
  overwrite: /^You changed what \S+ has reserved: /,
};

async function filtered(items, test) {
  const kept = [];
  for (const item of items) if (await test(item)) kept.push(item);
  return kept;
}

/** One for each file that a notice names, with when its agent first had it before its eyes. */
function warningsIn(notices, { names, heard }) {
  return notices.flatMap(({ at, data: { id, to, subject, body_md } }) => {
    const kind = Object.keys(KINDS).find((each) => KINDS[each].test(subject));
    if (!kind) return [];
    const seat = names.get(to[0]);
    const shown = new RegExp(`#${id} (notice|from)`);
    const heardAt = heard.find((each) => each.seat === seat && shown.test(each.text))?.at;
    const { branch } = KINDS[kind].exec(subject).groups ?? {};
    const paths = new Set(`${subject} ${body_md}`.match(/src\/\S+\.ts/g));
    return [...paths].map((path) => ({
      id,
      kind,
      seat,
      path,
      branch,
      at: Date.parse(at),
      heardAt,
    }));
  });
}

/** The warning must be of this file and this pair, and come before the merge was begun. */
async function wasWarned({ work, path, at, landed }, warnings, day, merges) {
  const branches = await merges.branchesIn(landed, path);
  const seats = day.works.filter(({ branch }) => branches.includes(branch)).map(({ seat }) => seat);
  const begun = work.versions.find((version) => version.path === path).at;
  return warnings
    .filter((each) => each.path === path && each.heardAt < at && each.at > begun)
    .some(({ seat, branch }) =>
      seat === work.seat
        ? !branch || branches.includes(branch)
        : seats.includes(seat) && branch === work.branch,
    );
}

async function isTrue({ kind, seat, path, branch, at }, day, merges, tips) {
  const versionsOf = (work) => work.versions.filter((each) => each.path === path && each.at <= at);
  const own = day.works.findLast((work) => work.seat === seat && versionsOf(work).length > 0);
  if (!own) return false;
  if (kind === 'stale') {
    const landing = tips.findIndex(({ branches }) => branches.includes(own.branch));
    const tip = tips.findLast((each, place) => each.at <= at && (landing < 0 || place < landing));
    const stale = (version) => merges.conflictsWithTip(version, tip.commit);
    return (await filtered(versionsOf(own), stale)).length > 0;
  }
  const isNamed = (work) => (branch ? work.branch === branch : work !== own);
  const theirs = day.works.filter(isNamed).flatMap(versionsOf);
  const pairs = versionsOf(own).flatMap((one) => theirs.map((other) => [one, other]));
  return (await filtered(pairs, (pair) => merges.conflict(...pair))).length > 0;
}

/** Edits of a file that another had been granted, and had not begun to give up. */
const trespassesIn = ({ edits, holds }) =>
  edits.filter(({ seat, path, from, doneAt = from }) =>
    holds.some(
      (hold) => hold.seat !== seat && hold.path === path && hold.from < from && doneAt < hold.until,
    ),
  );

const doubleClaimsIn = ({ claims }) =>
  claims.filter((one, at) =>
    claims
      .slice(0, at)
      .some(({ task, seat, until }) => task === one.task && seat !== one.seat && one.from < until),
  );

/** What went wrong in a day, each as a list, beside the lists that they are shares of. */
export async function judge(day, merges) {
  const all = warningsIn(await day.notices(), day);
  const warnings = all.filter(({ kind }) => kind === 'conflict' || kind === 'stale');
  const tips = await merges.tips();
  const landed = tips.flatMap(({ branches }) => branches);
  const trespasses = trespassesIn(day);
  const isPointedOut = ({ seat, path, from }) =>
    all.some(
      (each) =>
        each.kind === 'overwrite' &&
        each.seat === seat &&
        each.path === path &&
        each.heardAt > from,
    );
  const isOnMain = (task) =>
    day.works.some((work) => work.task === task && landed.includes(work.branch));
  const isSeen = ({ seat, subject }) =>
    day.heard.some((each) => each.seat === seat && each.text.includes(subject));
  return {
    warnings,
    trespasses,
    unwarned: await filtered(
      day.conflicts,
      async (conflict) => !(await wasWarned(conflict, all, day, merges)),
    ),
    falseWarnings: await filtered(
      warnings,
      async (each) => !(await isTrue(each, day, merges, tips)),
    ),
    unnoticed: trespasses.filter((edit) => edit.doneAt && !isPointedOut(edit)),
    lost: day.tasks.filter(
      (task) => !isOnMain(task) || (day.databaseUrl && !day.finished.has(task)),
    ),
    doubleClaims: doubleClaimsIn(day),
    unseen: day.urgent.filter((mail) => !isSeen(mail)),
  };
}
