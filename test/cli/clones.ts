import { join } from 'node:path';
import { tempFolder } from '../support/processes.js';
import { Workbench, write } from './workbench.js';

/** One agent's clone, on a machine of its own. */
class Clone {
  constructor(service, name, root) {
    Object.assign(this, {
      name,
      root,
      bench: new Workbench(service.url, { AGENT_MAIL_AGENT: name }),
    });
  }

  git(...args) {
    return this.bench.git(this.root, ...args).trim();
  }

  /** Commits these files, on a new branch if one is given. Gives the commit. */
  commit(files, branch) {
    if (branch) this.git('switch', '-c', branch);
    write(this.root, files);
    this.git('add', '--all');
    this.git('commit', '--no-verify', '-m', `Work of ${this.name}`);
    return this.git('rev-parse', 'HEAD');
  }

  cli(words, options) {
    return this.bench.cli(this.root, words, options);
  }

  launch(words, options) {
    return this.bench.launch(this.root, words, options);
  }

  ok(words, options) {
    return this.bench.ok(this.root, words, options);
  }

  json(words, options) {
    return this.bench.json(this.root, words, options);
  }
}

/** A bare repository on this disk, and a clone of it for each agent, which has started there. */
export async function clonesOf(service, names, { files, settings } = {}) {
  const [folder, bench] = [tempFolder(), new Workbench(service.url)];
  const [origin, repo] = [join(folder, 'origin.git'), `git.example.com/acme${folder}`];
  const first = bench.repository({
    'a.txt': 'one\n',
    ...files,
    '.agent-mail.json': JSON.stringify({ repo, ...settings }),
  });
  bench.git(folder, 'clone', '--bare', '--config', 'core.logAllRefUpdates=true', first, origin);
  const clones = {};
  for (const name of names) {
    const checkout = join(folder, name);
    bench.git(folder, 'clone', origin, checkout);
    await service
      .in(checkout)
      .post('session/start', { agent_name: name, repo, host: `${name}-machine`, checkout });
    clones[name] = new Clone(service, name, checkout);
  }
  return { ...clones, origin: new Clone(service, 'origin', origin), project: service.in(repo) };
}
