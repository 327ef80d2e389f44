import { Refusal } from '../../../platform/contract/errors.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import { giveWay, mapInSlices } from '../../../platform/system/slices.ts';
import { type Change, type ChangeList, riskOfReason } from '../contract/changes.ts';
import { compare } from './comparing.ts';
import { type Item, imageTypeOf, kindOfChange, textsOf } from './contents.ts';
import { conflictOfDatabase, databaseOf } from './databases.ts';
import { type Difference, findDifferences } from './differences.ts';
import { isFolder, sideOf } from './entry.ts';
import { foldingIn } from './folding.ts';
import { gitFolderOf, refsOf } from './git.ts';
import { type Layer, refsNote } from './layer.ts';
import { ancestorsOf, byPath, groupBy, parentOf } from './paths.ts';
import { riskJudge } from './risk.ts';
import type { TextFacts } from './text-facts.ts';

export interface Listing extends ChangeList {
  items: Map<string, Item>;
  /** Also those of folders that come and go with their files, which are no changes of their own. */
  differences: Map<string, Difference>;
  /** By id, so that the next listing compares only what is new. */
  texts: Map<string, TextFacts | undefined>;
}

const riskOrder = { high: 0, medium: 1, low: 2 };

/** Compares the dry run with its bases. `earlier` saves comparing again the texts that have not changed since. */
export async function listChanges(layer: Layer, ignored: string[], earlier?: Listing): Promise<Listing> {
  const { real, changed, bases } = layer;
  const differences = await findDifferences(layer);
  const [judge, foldOf] = [riskJudge(), foldingIn(real.root, ignored)];
  const databases = new Map<Difference, string | undefined>();
  for (const each of differences.values()) {
    await giveWay();
    databases.set(each, await databaseOf(each.path, [each.before, each.after], [real, changed]));
  }
  const groups = groupsOf(differences, databases);
  const isDeletion = ([part, more]: Group): boolean => !more && !part.after && !foldOf(part.path, false)?.isGenerated;
  const deletions = (await mapInSlices(groups, isDeletion)).filter(Boolean).length;
  const isSymlink = (path: string): boolean => (bases.get(path) ? changed : real).stat(path)?.isSymbolicLink() === true;
  const repositoryOf = repositoryFinder(layer);
  const texts: Listing['texts'] = new Map();
  const items: Item[] = [];
  for (const parts of groups) {
    await giveWay();
    const database = databases.get(parts[0]);
    const [first, last] = [parts[0], database ? parts[0] : (parts.at(-1) as Difference)];
    const gitFolder = gitFolderOf(first.path);
    const path = gitFolder ?? database ?? last.path;
    const isRename = !gitFolder && first !== last;
    const id = hashOf(parts.map((part) => JSON.stringify([part.path, part.before, part.after])).join()).slice(0, 27);
    const fold = foldOf(path, isFolder(last.after ?? last.before));
    const isGenerated = fold?.isGenerated === true && (parts.length === 1 || !!foldOf(first.path, false)?.isGenerated);
    if (!gitFolder && !database && parts.length === 1 && !isGenerated) {
      try {
        texts.set(id, earlier?.texts.has(id) ? earlier.texts.get(id) : await textFactsOf(layer, first));
      } catch (error) {
        // A command has written it again, so this id is out of date already.
        if (!(error instanceof Refusal)) throw error;
      }
    }
    const replacesDatabase = database !== undefined && real.stat(database) !== undefined;
    const reason = judge(parts, { text: texts.get(id), isGenerated, isRename, replacesDatabase, deletions, isSymlink });
    const risk = riskOfReason[reason];
    const change: Change = {
      id,
      path,
      change: gitFolder ? 'repository' : isRename ? 'renamed' : path === first.path ? kindOfChange(first) : 'modified',
      risk,
      reason,
      conflict: parts.find(({ conflict }) => conflict)?.conflict,
      folded: risk === 'high' || (first !== last && !isGenerated) ? undefined : fold?.under,
      repository: repositoryOf(path),
    };
    if (gitFolder) {
      if ((await refsOf(real, gitFolder)).hash !== bases.note(refsNote(gitFolder))) change.conflict = 'refs_moved';
    } else if (path === last.path) {
      Object.assign(change, {
        from: isRename ? first.path : undefined,
        before: sideOf(first.before),
        after: sideOf(last.after),
        lines: texts.get(id)?.lines,
        image: imageTypeOf(last) ? true : undefined,
        merges: last.merged ? true : undefined,
      });
    }
    if (database) change.conflict = (await conflictOfDatabase(layer, database, parts)) ?? change.conflict;
    if (parts.some(({ mayRevert }) => mayRevert)) change.conflict ??= 'edited_first';
    items.push({ change, parts, isDatabase: database !== undefined });
  }
  const changes = items
    .map(({ change }) => change)
    .sort((a, b) => riskOrder[a.risk] - riskOrder[b.risk] || byPath(a, b));
  await giveWay();
  const version = hashOf(
    changes
      .map(({ id }) => id)
      .sort()
      .join(),
  );
  return { version, changes, differences, texts, items: new Map(items.map((item) => [item.change.id, item])) };
}

type Group = [Difference, ...Difference[]];

function groupsOf(differences: Map<string, Difference>, databases: Map<Difference, string | undefined>): Group[] {
  const all = [...differences.values()];
  const parents = new Set(all.map(({ path }) => parentOf(path)));
  const isImplied = ({ path, before, after }: Difference): boolean => (!before || !after) && parents.has(path);
  const plain = all.filter((each) => !gitFolderOf(each.path) && !databases.get(each) && !isImplied(each));
  // A file that left one path and turned up at another with the same bytes was renamed.
  const gone = groupBy(plain, ({ before, after }) => (!after && before?.bytes ? before.hash : undefined));
  const sources = new Map<Difference, Difference>();
  for (const each of plain) {
    const source = !each.before && gone.get(each.after?.hash ?? '')?.shift();
    if (source) sources.set(each, source);
  }
  const moved = new Set(sources.values());
  return [
    ...(groupBy(all, (each) => gitFolderOf(each.path) ?? databases.get(each)).values() as Iterable<Group>),
    ...plain
      .filter((each) => !moved.has(each))
      .map((each): Group => (sources.has(each) ? [sources.get(each) as Difference, each] : [each])),
  ];
}

async function textFactsOf(layer: Layer, part: Difference): Promise<TextFacts | undefined> {
  const texts = textsOf(layer, part);
  return texts && compare.facts(...texts);
}

function repositoryFinder({ real, changed }: Layer): (path: string) => string | undefined {
  const known = new Map<string, boolean>();
  const isRepository = (folder: string): boolean => {
    if (!known.has(folder))
      known.set(
        folder,
        [changed, real].some((tree) => tree.stat(`${folder}/.git`)),
      );
    return known.get(folder) as boolean;
  };
  return (path) => ancestorsOf(path).findLast(isRepository);
}
