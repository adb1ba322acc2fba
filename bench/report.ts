const rows = [];

const rounded = (number) =>
  Math.round(number) >= 100 ? Math.round(number).toLocaleString('en') : number.toPrecision(2);

export const progress = (text) => console.error(`${new Date().toTimeString().slice(0, 8)} ${text}`);

export function report(measure, target, result, figures = '') {
  rows.push([measure, target, result, figures]);
  progress(`${measure}: ${result} ${figures}`);
}

export function reportRatio(measure, target, [ours, theirs], unit) {
  report(
    measure,
    target,
    `${(ours / theirs).toFixed(2)}×`,
    `${rounded(ours)} / ${rounded(theirs)} ${unit}`,
  );
}

export function printRows([head, ...body]) {
  for (const cells of [head, head.map(() => '---'), ...body])
    console.log(`| ${cells.join(' | ')} |`);
  console.log();
}

export const printTable = () => printRows([['Measure', 'Target', 'Result', 'Figures'], ...rows]);
