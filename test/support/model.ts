/** The model knows no globs: each path is just the files that it covers. */
export const COVERS = {
  'src/a.ts': '1',
  'src/b.ts': '2',
  'src/*.ts': '12',
  'src/': '123',
  'src/a.md': '3',
  'docs/a.md': '4',
  '**/*.md': '34',
  'lib/a.c': '5',
  'resource:db': '6',
};
export const ROLES = { a: ['reviewer'], b: ['reviewer'] };

export const overlap = (a, b) => [...COVERS[a]].some((file) => COVERS[b].includes(file));
const conflict = (a, b) =>
  a.agent_name !== b.agent_name && (a.exclusive || b.exclusive) && overlap(a.path, b.path);
const wanted = ({ agent_name, paths, exclusive = true }) =>
  paths.map((path) => ({ agent_name, path, exclusive }));

const earlierOf = ({ after, reviews }) => [after, reviews].filter(Boolean);
const holding = (task, all) =>
  all
    .filter(
      (each) =>
        each.reviews && each.reviews === task.after && !task.reviews && each.after !== task.id,
    )
    .map(({ id }) => id);
const rankOf = ({ setbacks, importance, to, role, kept_for }) =>
  4 * Math.max(0, Math.min(setbacks, 8) - 1) +
  2 * Number(importance !== 'high') +
  Number(!(to ?? role ?? kept_for));

/** What the manual says of reservations, the queue and tasks, one call at a time. */
export class Model {
  reservations = [];
  queue = [];
  tasks = [];
  ended = [];
  /** Which waiter of a cycle that forms later is refused depends on timing. */
  isUnpredictable = false;

  /** The outcome of a call, and the model after it. */
  after(route, input) {
    const copy = () => Object.assign(new Model(), structuredClone({ ...this }));
    const next = copy();
    if (route !== 'session/end')
      next.ended = next.ended.filter((name) => name !== input.agent_name);
    const outcome = next[route.split('/')[1]](input) ?? '200';
    if (!outcome.startsWith('200')) return [outcome, copy()];
    next.serveQueue();
    return [outcome, next];
  }

  get state() {
    return {
      reservations: this.reservations.map(({ agent_name, path }) => `${agent_name} ${path}`).sort(),
      queue: this.queue.map(({ agent_name }) => agent_name),
      tasks: this.tasks.map(
        (task) =>
          `${task.state} ${task.agent_name} ${task.state === 'open' ? this.awaitedBy(task) : ''}`,
      ),
    };
  }

  holdersInWayOf(request) {
    const inWay = this.reservations.filter((held) =>
      wanted(request).some((each) => conflict(each, held)),
    );
    return inWay.map(({ agent_name }) => agent_name);
  }

  own({ agent_name, paths }) {
    return this.reservations.filter(
      (held) => held.agent_name === agent_name && (paths?.includes(held.path) ?? true),
    );
  }

  drop(some) {
    this.reservations = this.reservations.filter((held) => !some.includes(held));
  }

  take(request, task_id) {
    for (const fresh of wanted(request)) {
      const [held] = this.own({ ...fresh, paths: [fresh.path] });
      const ofTask = task_id ?? held?.task_id;
      this.drop([held]);
      this.reservations.push({
        ...fresh,
        task_id: ofTask,
        exclusive: fresh.exclusive || Boolean(ofTask && held?.exclusive),
      });
    }
  }

  waitsInCycle(waiter) {
    const reached = new Set(this.holdersInWayOf(waiter));
    for (const name of reached)
      for (const next of this.queue.filter(({ agent_name }) => agent_name === name))
        for (const holder of this.holdersInWayOf(next)) reached.add(holder);
    return reached.has(waiter.agent_name);
  }

  serveQueue() {
    this.isUnpredictable ||= this.queue.some((waiter) => this.waitsInCycle(waiter));
    const next = this.queue.find((waiter) => this.holdersInWayOf(waiter).length === 0);
    if (!next) return;
    this.reserve(next);
    this.serveQueue();
  }

  reserve(request) {
    const { agent_name, paths, exclusive, queue } = request;
    const place = this.queue.find((waiter) => waiter.agent_name === agent_name);
    if (this.holdersInWayOf(request).length === 0) {
      this.take(request);
      if (place?.paths.every((path) => paths.includes(path)) && (exclusive || !place.exclusive))
        this.queue = this.queue.filter((waiter) => waiter !== place);
      return;
    }
    if (!queue) return '409 reservation_conflict';
    if (this.waitsInCycle(request)) return '409 deadlock';
    // So does the order in which one agent's places are served.
    this.isUnpredictable ||= place !== undefined;
    this.queue.push(request);
    return '200 queued';
  }

  renew() {}

  release(request) {
    const { agent_name, paths } = request;
    this.drop(this.own(request).filter(({ task_id }) => paths ?? !task_id));
    this.queue = this.queue.filter(
      (waiter) =>
        waiter.agent_name !== agent_name ||
        (paths && !waiter.paths.some((path) => paths.includes(path))),
    );
  }

  handoff(request) {
    const { agent_name, to, paths } = request;
    const given = this.own(request);
    if (to === agent_name) return '400 invalid_request';
    if (this.ended.includes(to)) return '404 unknown_agent';
    if (given.length < (paths?.length ?? 1)) return '409 not_holder';
    this.drop(given);
    for (const { path, exclusive } of given) {
      const moved = { agent_name: to, paths: [path], exclusive };
      if (this.holdersInWayOf(moved).includes(agent_name)) return '409 reservation_conflict';
      this.take(moved);
    }
  }

  /** The ids of the tasks that it waits for. */
  awaitedBy(task) {
    const stateOf = (id) => this.tasks[id - 1].state;
    const awaited = [
      ...earlierOf(task).filter((id) => stateOf(id) !== 'done'),
      ...holding(task, this.tasks).filter((id) => !['done', 'cancelled'].includes(stateOf(id))),
    ];
    return [...new Set(awaited)].sort((a, b) => a - b);
  }

  faultOfTerms(task, isLinkedAnew = true) {
    const all = Object.assign([...this.tasks], { [task.id - 1]: task });
    const isNew = task.id > this.tasks.length;
    const known = earlierOf(task).filter((id) => id <= this.tasks.length);
    const before = (each) =>
      [...earlierOf(each), ...holding(each, all)].flatMap((id) => all[id - 1] ?? []);
    const reached = new Set(before(task));
    for (const each of reached) for (const next of before(each)) reached.add(next);
    if (isNew && known.length < earlierOf(task).length) return '404 unknown_task';
    if (reached.has(task)) return '400 invalid_request';
    if (isLinkedAnew && task.reviews && all.some(({ reviews }) => reviews === task.id))
      return '400 invalid_request';
    if (known.length < earlierOf(task).length) return '404 unknown_task';
    const work = this.tasks[task.reviews - 1];
    if (work?.reviews || (work && task.to && task.to === (work.agent_name ?? work.to)))
      return '400 invalid_request';
  }

  create({ agent_name: created_by, ...given }) {
    const task = {
      ...given,
      id: this.tasks.length + 1,
      created_by,
      state: 'open',
      agent_name: null,
      setbacks: 0,
    };
    return this.faultOfTerms(task) ?? void this.tasks.push(task);
  }

  update({ agent_name, task_id, force, ...given }) {
    const task = this.tasks[task_id - 1];
    if (!task) return '404 unknown_task';
    if (task.created_by !== agent_name && !force) return '409 not_holder';
    if (task.state !== 'open') return '409 task_unavailable';
    const changes = JSON.parse(JSON.stringify(given));
    const fault = this.faultOfTerms({ ...task, ...changes }, 'reviews' in changes);
    Object.assign(
      task,
      changes,
      { setbacks: 0, given_up_by: null },
      'to' in changes && { kept_for: null },
    );
    return fault;
  }

  claim({ agent_name, task_id }) {
    const named = this.tasks[task_id - 1];
    if (task_id && !named) return '404 unknown_task';
    if (named?.state === 'claimed' && named.agent_name === agent_name) return `200 task ${task_id}`;
    const admits = ({ to, role, kept_for, reviews }) =>
      kept_for
        ? kept_for === agent_name
        : (to ?? agent_name) === agent_name &&
          (!role || ROLES[agent_name]?.includes(role)) &&
          this.tasks[reviews - 1]?.agent_name !== agent_name;
    const isItsReviewer = ({ id, to, kept_for }) =>
      !to &&
      !kept_for &&
      this.tasks.some(
        (each) => each.reviews === id && each.to === agent_name && each.state === 'open',
      );
    const isFree = ({ paths }, exclusive) =>
      this.holdersInWayOf({ agent_name, paths, exclusive }).length === 0;
    const ready = (
      named
        ? [named]
        : this.tasks
            .filter(({ given_up_by }) => given_up_by !== agent_name)
            .filter((each) => !isItsReviewer(each))
    )
      .filter(
        (each) =>
          each.state === 'open' &&
          this.awaitedBy(each).length === 0 &&
          admits(each) &&
          isFree(each, each.exclusive),
      )
      .sort((a, b) => rankOf(a) - rankOf(b));
    if (ready.length === 0) return named && '409 task_unavailable';
    const alike = ready.filter(
      (each) => each.exclusive === false && rankOf(each) === rankOf(ready[0]),
    );
    const task =
      (isFree(ready[0], true) ? undefined : alike.find((each) => isFree(each, true))) ?? ready[0];
    Object.assign(task, { state: 'claimed', agent_name, isOutdated: false });
    this.take(task, task.id);
    return `200 task ${task.id}`;
  }

  reopen(task, more) {
    const isSetback = ['claimed', 'failed'].includes(task.state);
    const setbacks = task.state === 'done' ? 0 : task.setbacks + Number(isSetback);
    Object.assign(
      task,
      { state: 'open', agent_name: null, setbacks, kept_for: null, given_up_by: null },
      more,
    );
    for (const review of this.tasks.filter(({ reviews }) => reviews === task.id)) {
      review.isOutdated = true;
      if (review.state === 'done') this.reopen(review);
    }
  }

  finish({ agent_name, task_id, state, verdict }) {
    const task = this.tasks[task_id - 1];
    if (!task) return '404 unknown_task';
    const [isCreator, isClaimer] = [task.created_by, task.agent_name].map(
      (name) => name === agent_name,
    );
    if (task.state === state && (isCreator || isClaimer)) return;
    if (state === 'cancelled' && task.reviews && !isCreator) return '409 not_holder';
    const isOwn = isClaimer && task.state === 'claimed';
    if (!isOwn) {
      if (!isCreator || state === 'done' || state === 'failed') return '409 not_holder';
      if (task.state === 'done' && state === 'cancelled') return '409 task_unavailable';
    }
    if (Boolean(verdict) !== Boolean(task.reviews && state === 'done'))
      return '400 invalid_request';
    if (state === 'open') this.reopen(task, isOwn && { given_up_by: agent_name });
    else task.state = state;
    const work = this.tasks[task.reviews - 1];
    if (verdict === 'request_changes' && work.state === 'done')
      this.reopen(work, !this.ended.includes(work.agent_name) && { kept_for: work.agent_name });
    else if (verdict && task.isOutdated) this.reopen(task);
    for (const held of this.reservations.filter((each) => each.task_id === task_id)) {
      const heirs = this.tasks.filter(
        (other) =>
          other.state === 'claimed' &&
          other.agent_name === held.agent_name &&
          other.paths.includes(held.path),
      );
      const heir = heirs.findLast(({ exclusive }) => exclusive !== false) ?? heirs.at(-1);
      if (heir)
        Object.assign(held, {
          task_id: heir.id,
          exclusive: held.exclusive && heir.exclusive !== false,
        });
      else this.drop([held]);
    }
  }

  end({ agent_name }) {
    this.drop(this.own({ agent_name }));
    this.release({ agent_name });
    for (const task of this.tasks)
      if (
        task.state === 'claimed'
          ? task.agent_name === agent_name
          : task.state === 'open' && task.kept_for === agent_name
      )
        this.reopen(task);
    this.ended.push(agent_name);
  }
}
