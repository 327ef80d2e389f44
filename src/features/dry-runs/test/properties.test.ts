import fc from 'fast-check';
import { expect, test } from 'vitest';
import { script, snapshot } from './operations.ts';
import { openStage } from './stage.ts';

const stage = await openStage();
const runs = (numRuns) => ({
  numRuns: Number(process.env.GHOST_RUNS ?? numRuns),
  seed: Number(process.env.GHOST_SEED ?? 8),
  endOnFailure: true,
});
const project = script(14, 8);
const commands = fc.array(script(8), { minLength: 1, maxLength: 3 });
const end = (run) => run.call('POST', '/off', { discard: true });

test.each([
  ['an overlay', false, 12],
  ['a copy', true, 6],
])('%s, applied in two parts, equals a plain copy, and each undo goes back', async (_, copy, numRuns) => {
  await fc.assert(
    fc.asyncProperty(project, commands, fc.infiniteStream(fc.boolean()), async (setUp, scripts, coin) => {
      const [run, plain] = [await stage.dryRun(setUp, { copy }), await stage.folder(setUp)];
      expect(run.confinement).toBe(copy ? 'copy' : 'overlay');
      const start = snapshot(run.root);
      for (const each of scripts) await Promise.all([run.shell(each), stage.shell(each, plain)]);
      expect(snapshot(run.root)).toEqual(start);

      const listed = await run.changes();
      expect((await run.apply()).conflicts).toEqual([]);
      expect(snapshot(run.root)).toEqual(snapshot(plain));
      expect(await run.changes()).toEqual([]);
      if (listed.length > 0) await run.call('POST', '/undo');
      expect(snapshot(run.root)).toEqual(start);
      expect(await run.changes()).toEqual(listed);

      await run.apply(listed.filter(() => coin.next().value).map(({ path }) => path));
      await run.shell('true');
      expect((await run.apply()).conflicts).toEqual([]);
      expect(snapshot(run.root)).toEqual(snapshot(plain));
      await end(run);
    }),
    runs(numRuns),
  );
});

test.each([
  ['an overlay', false, 12],
  ['a copy', true, 5],
])("in %s, no edit of the owner's is lost, and all else is applied or reported", async (_, copy, numRuns) => {
  await fc.assert(
    fc.asyncProperty(project, script(10), script(5), async (setUp, agents, owners) => {
      const [run, plain] = [await stage.dryRun(setUp, { copy }), await stage.folder(setUp)];
      const start = snapshot(run.root);
      await Promise.all([run.shell(agents), stage.shell(agents, plain)]);
      await run.owner(owners);
      await run.shell('true');
      const [theirs, ours] = [snapshot(plain), snapshot(run.root)];

      const listed = await run.changes();
      const { applied, merged, conflicts } = await run.apply();
      const reported = listed
        .filter((each) => conflicts.some(({ path }) => path === each.path))
        .flatMap(({ path, from }) => [path, from]);
      const after = snapshot(run.root);
      for (const path of Object.keys({ ...start, ...theirs, ...ours, ...after })) {
        const isFolder = after[path]?.startsWith('folder');
        if (merged.includes(path)) expect(after[path]).toMatch(/^file/);
        else if (ours[path] !== start[path])
          expect(after[path], path).toBe(ours[path] ?? (isFolder ? after[path] : undefined));
        else if (!reported.includes(path) && !isFolder && !ours[path]?.startsWith('folder')) {
          expect(after[path], path).toBe(theirs[path]?.startsWith('folder') ? after[path] : theirs[path]);
        }
      }
      if (applied.length > 0) await run.call('POST', '/undo');
      expect(snapshot(run.root)).toEqual(ours);
      await end(run);
    }),
    runs(numRuns),
  );
});

test('edits that race with a command are never overwritten', async () => {
  const files = [...'abcdefgh'];
  const some = fc.shuffledSubarray(files, { minLength: 3 });
  const edits = (names, script) => names.map((name) => `sed -i '${script}' ${name}; sleep 0.03`).join('\n');
  await fc.assert(
    fc.asyncProperty(some, some, async (agents, owners) => {
      const run = await stage.dryRun(`for name in ${files.join(' ')}; do seq 20 > $name; done`);
      await Promise.all([run.shell(edits(agents, '1s/.*/agent/')), run.owner(edits(owners, '$s/.*/owner/'))]);
      const { conflicts } = await run.apply();
      const after = snapshot(run.root);
      expect(files.filter((name) => after[name].includes('owner'))).toEqual(owners.toSorted());
      const left = conflicts.map(({ path }) => path);
      expect(owners).toEqual(expect.arrayContaining(left));
      expect(files.filter((name) => after[name].includes('agent') || left.includes(name))).toEqual(agents.toSorted());
      await end(run);
    }),
    runs(4),
  );
});
