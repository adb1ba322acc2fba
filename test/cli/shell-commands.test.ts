import { join } from 'node:path';
import { tempFolder } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { heldBy, Scene } from './scene.js';
import { write } from './workbench.js';

const service = sharedService();

const HELD = heldBy('peer', 'src/held.ts');

describe("with the holder's work uncommitted in the same checkout", () => {
  let session;
  beforeAll(async () => {
    const scene = await Scene.wired(service, 'claude');
    await scene.hold('new/');
    await scene.bench.ok(scene.root, 'start --as peer');
    write(scene.root, {
      'src/held.ts': 'An hour of work',
      'src/free.ts': 'Mine',
      'new/a.ts': '',
      'spare/held.ts': '',
    });
    session = await scene.started();
  });

  it.each([
    'echo x > src/held.ts',
    "cat <<'END' >> 'src/held.ts'\nx\nEND",
    '{ echo x; } &> "src/held.ts"',
    'cd src; make | tee -a held.ts',
    '(cd spare && true); LANG=C sudo rm -f src/held.ts',
    'rm -rf src',
    'rm src/*.ts',
    "sed -i.bak -e 's/a/b/' src/free.ts src/held.ts",
    "sed -i '' 's/a/b/' src/held.ts",
    "perl -pi -e 's/a/b/' src/held.ts",
    'mv src lib',
    'cp spare/held.ts src',
    'cp -r spare/. src/',
    'truncate -s 0 src/held.ts',
    'dd if=/dev/null of=src/held.ts',
    'bash -lc "cd src && rm held.ts"',
    'if true; then x=$(rm src/held.ts); fi',
    "apply_patch <<'END'\n*** Begin Patch\n*** Delete File: src/held.ts\n*** End Patch\nEND",
    'git checkout -- src/held.ts',
    'git checkout .',
    'git -C src restore held.ts',
    'git reset --hard',
    'git stash',
    'git switch -f main',
    'git rm -f src/held.ts',
    'git mv src/held.ts moved.ts',
    'git commit -am "$(cat <<END\nA message\nEND\n)"',
    'git add src && git -c core.hooksPath= commit -m x',
    'git commit -m x src/held.ts',
    'git reset && git add src/held.ts && git commit -m x',
    'git stash list; git add src; git commit -m x',
    'timeout 60 git --no-optional-locks commit -a --message="$WHY"',
    'git checkout -- src/held.ts "$OTHER"',
    "git rm -f 'src/*.ts'",
    'git rm --cached src/held.ts && git commit -m x',
    'rm src/{free,held}.ts',
  ])('%j is denied', async (command) => {
    expect(await session.objection(command)).toEqual(HELD);
  });

  it.each(['git clean -fd', 'git stash -u -- new', 'git add new; git commit -m x'])(
    '%j is denied, for a new file',
    async (command) => {
      expect(await session.objection(command)).toEqual(heldBy('peer', 'new/a.ts'));
    },
  );

  it.each([
    'cat src/held.ts > copy.ts 2>&1',
    'echo "rm src/held.ts > src/held.ts" # rm src/held.ts',
    'cat <<END\nrm src/held.ts\nEND',
    "sed -n 's/a/b/p' src/held.ts",
    "sed -i 's,src/held.ts,x,' src/free.ts",
    'cp src/held.ts spare/',
    'cp -n spare/held.ts src/held.ts',
    'rm src/*.js "src/*.ts" "$FILE" src',
    'cd "$DIR" && rm src/held.ts',
    'cd spare && rm src/held.ts',
    'tidy() { rm src/held.ts; }',
    'rm src/held.ts "unclosed',
    'git diff src/held.ts; git stash list; git clean -n; git clean -f; git add -A',
    'git checkout -b other',
    'git checkout main',
    'git restore --staged src/held.ts',
    'git checkout -- src/free.ts',
    'git rm --cached src/held.ts',
    'git checkout "$BRANCH"',
    'git add src/free.ts && git commit -m "Not src/held.ts"',
    'git add -A && git reset src/held.ts new && git commit -m x',
    'AGENT_MAIL_AGENT=peer git commit -am x',
  ])('%j is allowed', async (command) => {
    expect(await session.objection(command)).toBeUndefined();
    expect(session.stderr).toBe('');
  });

  const inPowerShell = (command) => session.objection(command, { tool_name: 'PowerShell' });

  it.each([
    'git checkout -- src\\held.ts',
    'git restore ".\\src\\held.ts" 2>&1 | Out-Null',
    "& 'C:\\Program Files\\Git\\cmd\\git.exe' -C .\\src restore held.ts",
    'Set-Location -Path .\\src; if ($?) { Git checkout `\r\n  -- held.ts }',
    'try { $said = git stash 2>$null } catch { Write-Host "It`"s gone" }',
    "git commit -am @'\nIt's $5 (net)\n'@",
    'echo x > src\\held.ts',
  ])('%j is denied in PowerShell', async (command) => {
    expect(await inPowerShell(command)).toEqual(HELD);
    expect(await session.objection(`pwsh -Command '${command.replaceAll("'", "'\\''")}'`)).toEqual(
      HELD,
    );
  });

  it.each([
    'git checkout -- src\\free.ts',
    "Write-Host 'a; git reset --hard' # git reset --hard",
    '<# git stash\ngit stash #> git status',
    "Set-Content notes.md @'\ngit reset --hard\n'@",
    'git stash push (Get-Item src\\free.ts)',
    'cd $elsewhere; git reset --hard',
    "$env:AGENT_MAIL_AGENT = 'peer'; git commit -am x",
  ])('%j is allowed in PowerShell', async (command) => {
    expect(await inPowerShell(command)).toBeUndefined();
    expect(session.stderr).toBe('');
  });
});

test("in a worktree of its own, an agent may drop its changes to another's file, and not commit them", async () => {
  const scene = await Scene.wired(service, 'gemini');
  await scene.bench.ok(scene.root, 'start --as peer');
  const own = join(tempFolder(), 'own');
  scene.git('worktree', 'add', own);
  write(own, { 'src/held.ts': 'A slip' });
  const session = await scene.started('gemini', {}, own);
  expect(
    await session.objection('git checkout -- src/held.ts && git reset --hard'),
  ).toBeUndefined();
  const inFolder = { tool_input: { command: 'git commit -m x held.ts', dir_path: 'src' } };
  expect(await session.objection('', inFolder)).toMatch(
    /commit was stopped[^]*git restore --staged/,
  );
});

test("a revert or cherry-pick of a held file is denied, unless it replays the holder's own commit", async () => {
  const scene = await Scene.wired(service, 'claude');
  for (const branch of ['login', 'peer/spike', 'other']) {
    scene.git('switch', '-c', branch, 'main');
    write(scene.root, { 'src/held.ts': branch });
    scene.commitAll();
  }
  await scene.project.post('session/start', { agent_name: 'peer', branch: 'login' });
  const session = await scene.started();
  for (const command of ['git revert HEAD', 'git cherry-pick main..other'])
    expect(await session.objection(command)).toEqual(HELD);
  for (const command of [
    'git cherry-pick login',
    'git cherry-pick -x peer/spike',
    'git revert main',
    'git cherry-pick nothing',
  ])
    expect(await session.objection(command)).toBeUndefined();
});

test("a holder on no branch is told by its worktree's commits", async () => {
  const scene = await Scene.wired(service, 'claude');
  const detached = join(tempFolder(), 'detached');
  scene.git('worktree', 'add', '--detach', detached);
  await scene.bench.ok(detached, 'start --as peer');
  for (const root of [detached, scene.root])
    await scene.bench.commit(root, 'src/held.ts', { AGENT_MAIL_AGENT: 'peer' });
  const session = await scene.started();
  expect(await session.objection('git cherry-pick main')).toEqual(HELD);
  expect(await session.objection('git cherry-pick worktrees/detached/HEAD')).toBeUndefined();
});
